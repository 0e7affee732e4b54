package dev.kedge.internal.assembly;

import dev.kedge.Letter;
import dev.kedge.internal.graph.Problems;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.spi.InTransit;
import dev.kedge.internal.spi.Reruns;
import dev.kedge.internal.state.DedupRules;
import dev.kedge.internal.state.IntervalJoin;
import dev.kedge.internal.state.RerunPermits;
import dev.kedge.internal.window.StatefulBolt;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Decides which bolts may be run again for a spout's letters. */
public record RerunRules(StateFeature state, Supplier<Assembly> assembly, Supplier<InTransit> hops) implements Reruns {
    /** How long a replayed letter may take to be processed. */
    private static final long MARGIN = Duration.ofDays(30).toMillis();

    private static final Duration PATIENCE = Duration.ofSeconds(20);

    @Override
    public Consumer<Letter> prepare(String spout, List<String> bolts) {
        Topology declared = assembly.get().definition().declarations().topology();
        Topology running = assembly.get().engine().topology();
        long retention = 0;
        for (String name : bolts) {
            StatefulBolt bolt = idempotent(name);
            // A hop cuts the graph that runs, and its spout is only in that one.
            if (declared.namesAbove(name).stream()
                    .noneMatch(above -> running.namesAbove(above).contains(spout))) {
                throw new IllegalArgumentException(
                        ("The letters of '%s' do not reach '%s'. A hop's letter holds the tuple that crossed, so only bolts"
                                        + " from the hop on can run again for it. For one above, discard the letter and reset and replay that bolt")
                                .formatted(spout, name));
            }
            retention = bolt.inputs().values().stream()
                    .mapToLong(DedupRules::retention)
                    .reduce(retention, Math::max);
        }
        List<String> below = state.withMarks().stream()
                .map(StatefulBolt::name)
                .filter(name -> !bolts.contains(name)
                        && declared.namesAbove(name).stream().anyMatch(bolts::contains))
                .toList();
        below.forEach(this::awaitHops);
        return new RerunPermits(state.storage().orElseThrow(), bolts, below, retention + MARGIN);
    }

    /** An old emit that is still in a hop has left no mark to refuse its letter by. */
    private void awaitHops(String bolt) {
        CompletableFuture<Void> cleared = hops.get().cleared(bolt);
        if (!assembly.get().definition().scheduler().await(cleared::isDone, PATIENCE)) {
            cleared.cancel(false);
            throw new IllegalStateException(
                    ("A hop to '%s' has a backlog, which may hold what was first emitted. Try again"
                                    + " when it has caught up")
                            .formatted(bolt));
        }
    }

    private StatefulBolt idempotent(String name) {
        List<String> known = state.bolts().stream().map(StatefulBolt::name).toList();
        StatefulBolt bolt = state.bolts().stream()
                .filter(each -> each.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "There is no @Idempotent bolt '%s'. A bolt without state always runs again.%s"
                                .formatted(name, Problems.suggest(name, known))));
        if (bolt.time() instanceof IntervalJoin
                || bolt.inputs().values().stream().anyMatch(DedupRules::keepsState)) {
            throw new IllegalArgumentException(
                    "'%s' has State, a StateMap or a join, which a second call would change twice. Reset and replay it instead"
                            .formatted(name));
        }
        return bolt;
    }
}
