package dev.kedge.internal.state;

import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.spi.GroupOffsets;
import dev.kedge.internal.spi.InTransit;
import dev.kedge.internal.spi.Rewinds;
import dev.kedge.internal.state.Generations.Generation;
import dev.kedge.internal.state.Reset.Phase;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.StateRow;
import dev.kedge.internal.state.store.Store;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The work of each phase of a {@link Reset}, within one run. Every replica does it, and all of it may be done again or
 * late, so no replica is in charge and a crash loses nothing. One thread at a time.
 */
public final class ResetSteps {
    /** Longer than a dead member of a group is waited for by default. */
    static final Duration LONGEST_STOP = Duration.ofMinutes(3);

    private static final int DELETE_STEP = 2_000;

    private final Storage storage;
    private final Topology topology;
    private final Rewinds rewinds;
    private final InTransit hops;
    private final Map<String, TimeRules> timed;
    private final Set<String> stateful;
    private final long begunAt;
    private @Nullable Cleared cleared;
    private volatile long remaining = Long.MAX_VALUE;
    private boolean deleting;

    private record Cleared(long reset, Phase phase, CompletableFuture<Void> future) {}

    /** Takes the names of the stateful bolts, and the rules of those that go by event time. */
    public ResetSteps(
            Storage storage, Rewinds rewinds, InTransit hops, Map<String, TimeRules> timed, Set<String> stateful) {
        this.storage = storage;
        this.topology = storage.topology();
        this.rewinds = rewinds;
        this.hops = hops;
        this.timed = timed;
        this.stateful = stateful;
        this.begunAt = storage.scheduler().currentTimeMillis();
    }

    /** The reset in its next phase, or as it is if this one is not over. */
    Reset step(Reset reset) {
        long now = storage.scheduler().currentTimeMillis();
        Branch branch = new Branch(topology, reset.bolts());
        deleting = false;
        List<String> members = branch.members(stateful);
        if (reset.phase().compareTo(Phase.SWITCHING) < 0 && !members.equals(reset.branch())) {
            String reason = "it is for the spouts and stateful bolts %s, and a replica of another release has %s there"
                    .formatted(reset.branch(), members);
            if (reset.phase() == Phase.STOPPING) {
                return reset.abandoned(reason, now);
            }
            throw new IllegalStateException("The reset needs a replica of the release that ordered it: " + reason);
        }
        return switch (reset.phase()) {
            case STOPPING -> stop(reset, branch, now);
            case REWINDING -> {
                rewinds.rewind(rangesOf(reset), reset.id());
                yield reset.with(nextGenerations(reset, branch)).at(Phase.SWITCHING, now);
            }
            case SWITCHING -> retire(reset, now);
            case REPLAYING -> {
                remaining = rewinds.remaining(rangesOf(reset));
                deleting = deleteOld(reset);
                yield remaining == 0 && areHopsCleared(reset, branch) && !deleting ? reset.at(Phase.DONE, now) : reset;
            }
            case DONE, ABANDONED -> reset;
        };
    }

    /** Whether the last step left work that need not wait. */
    boolean canGoOn() {
        return deleting;
    }

    /** Any thread. */
    long replayed(Reset reset) {
        return reset.phase() == Phase.DONE
                ? reset.records()
                : reset.phase() == Phase.REPLAYING ? Math.max(0, reset.records() - remaining) : 0;
    }

    private Reset stop(Reset reset, Branch branch, long now) {
        remaining = Long.MAX_VALUE;
        if (now - Math.max(begunAt, reset.changedAt()) > LONGEST_STOP.toMillis()) {
            return reset.abandoned(
                    ("after %d minutes, a group of %s still had members or a hop still had tuples. Another application"
                                    + " or an older release of Kedge may read in that group, or a tuple may be stuck")
                            .formatted(
                                    LONGEST_STOP.toMinutes(),
                                    branch.spouts().stream()
                                            .map(Component::name)
                                            .toList()),
                    now);
        }
        if (!branch.spouts().stream().map(Component::name).allMatch(rewinds::hasStopped)
                || !areHopsCleared(reset, branch)) {
            return reset;
        }
        try {
            List<Rewinds.Range> ranges = new ArrayList<>();
            for (Component spout : branch.spouts()) {
                rewinds.plan(spout.name(), Instant.ofEpochMilli(reset.since()))
                        .forEach(range -> ranges.add(named(spout.storedName(), range)));
            }
            return reset.with(ranges).at(Phase.REWINDING, now);
        } catch (GroupOffsets.Refused e) {
            return reset.abandoned(String.valueOf(e.getMessage()), now);
        }
    }

    private boolean areHopsCleared(Reset reset, Branch branch) {
        Cleared asked = cleared;
        if (asked == null || asked.reset() != reset.id() || asked.phase() != reset.phase()) {
            asked = new Cleared(
                    reset.id(),
                    reset.phase(),
                    CompletableFuture.allOf(branch.components(branch::isNamed).stream()
                            .map(bolt -> hops.cleared(bolt.name()))
                            .toArray(CompletableFuture<?>[]::new)));
            cleared = asked;
        }
        return asked.future().isDone();
    }

    /** Those of the spouts that this release has, under their present names. */
    private List<Rewinds.Range> rangesOf(Reset reset) {
        return reset.ranges().stream()
                .flatMap(range -> topology.components().stream()
                        .filter(each -> each.isSpout() && each.storedName().equals(range.spout()))
                        .map(spout -> named(spout.name(), range)))
                .toList();
    }

    private static Rewinds.Range named(String spout, Rewinds.Range range) {
        return new Rewinds.Range(spout, range.topic(), range.partition(), range.from(), range.until());
    }

    /** A window lacks records if it starts before the reset's time, or holds the result of one above that does. */
    private Generations nextGenerations(Reset reset, Branch branch) {
        Map<String, Generation> byBolt = new HashMap<>(reset.generations().byBolt());
        Map<String, Long> wholeFrom = new HashMap<>();
        for (Component bolt : branch.components(branch::isNamed)) {
            long from = topology.namesAbove(bolt.name()).stream()
                    .mapToLong(above -> wholeFrom.getOrDefault(above, reset.since()))
                    .reduce(reset.since(), Math::max);
            TimeRules own = reset.since() == 0 ? null : timed.get(bolt.name());
            long results = own == null ? from : CutShortResults.resultsFrom(own, from);
            wholeFrom.put(bolt.name(), results);
            long closedUpTo = own instanceof Windows ? results : Store.NO_WATERMARK;
            Generation next = new Generation(
                    reset.generations().of(bolt.storedName()).number() + 1,
                    reset.since(),
                    closedUpTo,
                    own == null || own instanceof Windows ? null : from);
            byBolt.put(bolt.storedName(), next);
            raiseWatermark(storage.nameOf(bolt.storedName(), next.number()), closedUpTo);
        }
        return new Generations(reset.id(), reset.bolts(), byBolt);
    }

    /** Waiting for the other replicas only saves their drains from running into a retired generation. */
    private Reset retire(Reset reset, long now) {
        if (storage.scheduler().isThreaded() && now - reset.changedAt() < 2 * ResetWatch.IDLE_PERIOD.toMillis()) {
            return reset;
        }
        // A store that has been restored may have had the groups moved to a checkpoint from before the rewind.
        rewinds.rewind(rangesOf(reset), reset.id());
        // The lowest first, since each holds back the time of those below it.
        List<String> old = new ArrayList<>(oldNames(reset));
        Collections.reverse(old);
        old.forEach(name -> raiseWatermark(name, Store.RETIRED));
        return reset.at(Phase.REPLAYING, now);
    }

    private void raiseWatermark(String name, long time) {
        if (storage.store().watermark(name) < time) {
            storage.store().advanceWatermark(name, time);
        }
    }

    private List<String> oldNames(Reset reset) {
        return reset.bolts().stream()
                .filter(reset.generations().byBolt()::containsKey)
                .map(bolt -> storage.nameOf(bolt, reset.generations().of(bolt).number() - 1))
                .toList();
    }

    /** Says whether any rows may be left. The generation's own row stays, since it is what stops a slow replica. */
    private boolean deleteOld(Reset reset) {
        Store store = storage.store();
        boolean more = false;
        for (String name : oldNames(reset)) {
            for (Namespace.Kind kind : Namespace.Kind.values()) {
                more |= store.deleteDue(new Namespace(name, kind), StateRow.NEVER, DELETE_STEP) > 0;
            }
            more |= store.dropMarks(name, DELETE_STEP);
            store.delete(List.of(RecordedWalks.rowOf(storage, name).id()));
        }
        return more;
    }
}
