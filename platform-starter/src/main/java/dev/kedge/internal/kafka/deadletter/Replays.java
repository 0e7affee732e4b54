package dev.kedge.internal.kafka.deadletter;

import dev.kedge.internal.kafka.Clients;
import dev.kedge.internal.kafka.Connections;
import dev.kedge.internal.kafka.KafkaSettings;
import dev.kedge.internal.kafka.Subscription;
import dev.kedge.internal.spi.LetterStore;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** What the letters of a topology's spouts and hops have in common, across its runs. Thread-safe. */
public final class Replays {

    private final Clients clients;
    private final KafkaSettings settings;
    private final Supplier<Connections> running;
    private final Supplier<Connections> connector;
    private final Map<String, ReplayReport> lastReports = new ConcurrentHashMap<>();
    private volatile ReplayGuard guard = ReplayGuard.NONE;
    private volatile UnaryOperator<String> currentNames = UnaryOperator.identity();

    /**
     * @param running gives those of the run that is open
     * @param connector makes new ones, for the caller to close
     */
    public Replays(
            Clients clients, KafkaSettings settings, Supplier<Connections> running, Supplier<Connections> connector) {
        this.clients = clients;
        this.settings = settings;
        this.running = running;
        this.connector = connector;
    }

    public LetterStore lettersOf(Subscription subscription, ReplayRoute route, LetterReader reader) {
        return new TopicLetters(this, clients, subscription, route, new TopicLetter.Factory(reader, currentNames));
    }

    /** It comes before {@link #lettersOf}. */
    public void useCurrentNames(UnaryOperator<String> names) {
        currentNames = names;
    }

    public void guardWith(ReplayGuard given) {
        guard = given;
    }

    /** Those of each spout's last call. */
    public List<String> warnings() {
        return lastReports.values().stream()
                .flatMap(report -> report.warnings().stream())
                .toList();
    }

    ReplayReport newReport(String spout) {
        ReplayReport report = new ReplayReport(spout, guard);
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
