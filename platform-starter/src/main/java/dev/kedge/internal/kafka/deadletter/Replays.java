package dev.kedge.internal.kafka.deadletter;

import dev.kedge.internal.kafka.Clients;
import dev.kedge.internal.kafka.Connections;
import dev.kedge.internal.kafka.KafkaSettings;
import dev.kedge.internal.kafka.Subscription;
import dev.kedge.internal.spi.LetterStore;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** What the letters of a topology's spouts and hops on one cluster have in common, across its runs. Thread-safe. */
public final class Replays {

    private final Clients clients;
    private final KafkaSettings settings;
    private final Supplier<Connections> running;
    private final Supplier<Connections> connector;
    private final Map<String, ReplayReport> lastReports = new ConcurrentHashMap<>();
    private final Rules rules;

    /** What the topology says of a letter: whether it may be replayed, and what its component is called now. */
    public record Rules(ReplayGuard guard, UnaryOperator<String> currentNames) {}

    /**
     * @param running gives those of the run that is open
     * @param connector makes new ones, for the caller to close
     */
    public Replays(
            Clients clients,
            KafkaSettings settings,
            Rules rules,
            Supplier<Connections> running,
            Supplier<Connections> connector) {
        this.clients = clients;
        this.settings = settings;
        this.rules = rules;
        this.running = running;
        this.connector = connector;
    }

    public LetterStore lettersOf(
            Subscription subscription, Function<Connections, ReplayRoute> route, LetterReader reader) {
        return new TopicLetters(
                this, clients, subscription, route, new TopicLetter.Factory(reader, rules.currentNames()));
    }

    /** Those of each spout's last call. */
    public List<String> warnings() {
        return lastReports.values().stream()
                .flatMap(report -> report.warnings().stream())
                .toList();
    }

    ReplayReport newReport(String spout) {
        ReplayReport report = new ReplayReport(spout, rules.guard());
        lastReports.put(spout, report);
        return report;
    }

    KafkaSettings settings() {
        return settings;
    }

    Connections running() {
        return running.get();
    }

    Connections connect() {
        return connector.get();
    }
}
