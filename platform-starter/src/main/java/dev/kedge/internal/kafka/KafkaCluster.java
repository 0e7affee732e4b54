package dev.kedge.internal.kafka;

import dev.kedge.internal.kafka.deadletter.Replays;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a topology has of one set of {@link Clients}, across its runs. Thread-safe. */
final class KafkaCluster {

    final Clients clients;
    final Codecs codecs;

    /** Apart from the tasks', since a letter may be read after their run has ended. */
    final Codecs letterCodecs;

    final Replays replays;

    private final @Nullable String factory;
    private final KafkaSettings settings;
    private final Function<String, LongAdder> lostOffsets;
    private volatile @Nullable Connections running;

    /** @param factory the bean's name; null for the default cluster */
    KafkaCluster(
            @Nullable String factory,
            Clients clients,
            KafkaSettings settings,
            Function<Clients, Codecs> codecs,
            Replays.Rules rules,
            Function<String, LongAdder> lostOffsets) {
        this.factory = factory;
        this.clients = clients;
        this.settings = settings;
        this.lostOffsets = lostOffsets;
        this.codecs = codecs.apply(clients);
        this.letterCodecs = codecs.apply(clients);
        this.replays = new Replays(clients, settings, rules, this::connections, () -> connect("replay-"));
    }

    /** Does nothing if it is open. */
    synchronized void open() {
        if (running == null) {
            running = connect("write-");
        }
    }

    void close() {
        Connections connections = running;
        running = null;
        try (connections) {
            codecs.closeAll();
        }
    }

    /** New ones, for the caller to close. */
    Connections connect(String role) {
        String suffix = factory == null ? "" : factory.replaceAll("[^A-Za-z0-9._-]", "_") + "-";
        return new Connections(clients, settings, role + suffix, lostOffsets);
    }

    Connections connections() {
        Connections connections = running;
        if (connections == null) {
            throw new IllegalStateException("The topology is not running");
        }
        return connections;
    }

    /** Nothing while the topology is stopped. */
    Stream<Connections> running() {
        return Stream.ofNullable(running);
    }

    /** They name the factory, since two clusters may have topics of the same name. */
    List<String> troubles() {
        return Stream.concat(
                        running().flatMap(each -> each.troubles().troubles().stream()), replays.warnings().stream())
                .map(trouble -> factory == null ? trouble : "On the cluster of '" + factory + "': " + trouble)
                .toList();
    }
}
