package dev.kedge.internal.engine;

import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Shows the observer a sample of a spout task's trees: their latencies, at the rate that {@link Observer#completed}
 * states, and a probe a second. Probes are kept here so that no {@link Tree} needs room for one. The task's thread owns it.
 */
final class TreeSampler {
    private static final long PERIOD = TimeUnit.SECONDS.toNanos(1);
    private static final int ALL_LATENCIES_UP_TO = 10_000;
    private static final int THEN_ONE_IN = 256;

    /** A power of two. A new probe displaces the one in its slot, whose tree is then not reported. */
    private static final int SLOTS = 64;

    private final String spout;
    private final Observer observer;
    private final boolean tracing;

    /** By the low bits of the tree's sequence, which its replays share. */
    private final @Nullable Probe[] probes = new Probe[SLOTS];

    private final long[] sequences = new long[SLOTS];
    private long probeDue;
    private long periodEnd;
    private int completedInPeriod;

    TreeSampler(String spout, Observer observer) {
        this.spout = spout;
        this.observer = observer;
        this.tracing = observer.isTracing();
    }

    void opened(Tree tree) {
        if (tree.firstRead >= probeDue) {
            probeDue = tree.firstRead + PERIOD;
            probes[slotOf(tree)] = observer.probe(tree.origin());
            sequences[slotOf(tree)] = tree.sequence;
        }
    }

    Baggage baggageOf(Tree tree) {
        Probe probe = probeOf(tree);
        Object trace = tracing && tree.value != null ? observer.trace(tree.origin()) : null;
        return probe == null && trace == null ? Baggage.NONE : new Baggage(Map.of(), trace, probe);
    }

    void completed(Tree tree, long now) {
        if (now >= periodEnd) {
            periodEnd = now + PERIOD;
            completedInPeriod = 0;
        }
        if (++completedInPeriod <= ALL_LATENCIES_UP_TO || completedInPeriod % THEN_ONE_IN == 0) {
            observer.completed(spout, now - tree.firstRead);
        }
    }

    void ended(Tree tree, TaskStats.Outcome outcome) {
        Probe probe = probeOf(tree);
        if (probe != null) {
            probes[slotOf(tree)] = null;
            probe.ended(outcome);
        }
    }

    private @Nullable Probe probeOf(Tree tree) {
        return sequences[slotOf(tree)] == tree.sequence ? probes[slotOf(tree)] : null;
    }

    private static int slotOf(Tree tree) {
        return (int) tree.sequence & (SLOTS - 1);
    }
}
