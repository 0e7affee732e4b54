package dev.kedge.internal.window;

import static dev.kedge.internal.engine.Progress.NONE;

import dev.kedge.internal.engine.Progress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The event time of a set of spouts: the least among their partitions that are not idle. When all are idle, it runs on
 * from the newest event at the speed of the clock.
 *
 * <p>Spouts are read at different moments. If one were taken for idle on the strength of a reading older than
 * another's time, a record written to it in between would be overtaken by records written later. So times are first
 * noted as a proposal, and an idle partition is passed over only once it has been seen idle after that.
 *
 * <p>One thread reads it, and may wait for the store for any length of time. Another {@linkplain #observe observes}
 * meanwhile, so that those waits leave no gap between readings.
 */
final class EventClock {

    /** Readings further apart than this, or older, do not show what happened in between. */
    private static final long FRESH_MILLIS = 5_000;

    private final List<Spout> spouts;
    private final long idleTimeout;

    private @Nullable Proposal proposal;

    /** Where time stood when watching began or resumed. It keeps the running-on that was done before a restart. */
    private @Nullable Resumption resumption;

    private boolean interrupted = true;

    /** When all partitions were last idle with no event to start from, unless one has come since. */
    private long blankAt = NONE;

    private record Proposal(long at, Map<PartitionWatch, Long> times) {}

    private record Resumption(long eventTime, long at) {}

    /** @param sources by their spouts' names */
    EventClock(Map<String, Progress> sources, long idleTimeout) {
        this.spouts = sources.entrySet().stream()
                .map(source -> new Spout(source.getKey(), source.getValue()))
                .toList();
        this.idleTimeout = idleTimeout;
    }

    /** Takes in the spouts' latest readings, and says whether all are fresh. Call it about twice a second. */
    synchronized boolean observe(long now) {
        boolean known = true;
        for (Spout spout : spouts) {
            known &= spout.refresh(now);
        }
        return known;
    }

    /**
     * The time that no record still to come is behind, or {@link Progress#NONE}.
     *
     * @param reached the time that was stored last, by any replica, or {@code NONE}
     * @param firstDue the time at which the first pane or timer closes
     */
    long read(long now, long reached, LongSupplier firstDue) {
        long time = read(now, reached);
        // With no event to start from, history may yet arrive. Only what is really due is a reason to move.
        return isBlank() ? startFor(firstDue.getAsLong()) : time;
    }

    private synchronized boolean isBlank() {
        return blankAt != NONE;
    }

    private synchronized long startFor(long firstDue) {
        if (blankAt == NONE || firstDue > blankAt) {
            return NONE;
        }
        resumption = new Resumption(blankAt, blankAt);
        return blankAt;
    }

    private synchronized long read(long now, long reached) {
        blankAt = NONE;
        if (!observe(now)) {
            return NONE;
        }
        List<PartitionWatch> partitions = spouts.stream()
                .flatMap(spout -> spout.partitions.values().stream())
                .toList();
        if (interrupted) {
            interrupted = false;
            resumption = reached == NONE ? null : new Resumption(reached, now);
        }
        long least =
                partitions.stream().mapToLong(PartitionWatch::eventTime).min().orElse(NONE);
        Proposal proposed = proposal == null ? propose(partitions, now) : proposal;
        List<PartitionWatch> busy = new ArrayList<>();
        for (PartitionWatch partition : partitions) {
            if (!partition.wasIdle(idleTimeout)) {
                busy.add(partition);
            } else if (partition.caughtUpAt() < proposed.at()) {
                proposal = proposed;
                return least;
            }
        }
        proposal = null;
        if (busy.isEmpty()) {
            return runOn(partitions, now);
        }
        long leastBusy = busy.stream()
                .mapToLong(partition -> proposed.times().getOrDefault(partition, NONE))
                .reduce(Long.MAX_VALUE, Math::min);
        return Math.max(least, leastBusy);
    }

    private static Proposal propose(List<PartitionWatch> partitions, long now) {
        Map<PartitionWatch, Long> times = new HashMap<>();
        partitions.forEach(partition -> times.put(partition, partition.eventTime()));
        return new Proposal(now, times);
    }

    private long runOn(List<PartitionWatch> partitions, long now) {
        long newest = NONE;
        long quietSince = NONE;
        long clock = now;
        for (PartitionWatch partition : partitions) {
            quietSince = Math.max(quietSince, partition.quietSince());
            clock = Math.min(clock, partition.caughtUpAt());
        }
        for (PartitionWatch partition : partitions) {
            newest = Math.max(newest, partition.eventTimeAt(clock));
        }
        long time = newest == NONE ? NONE : newest + Math.max(0, clock - quietSince);
        if (resumption != null) {
            time = Math.max(time, resumption.eventTime() + clock - resumption.at());
        }
        blankAt = time == NONE ? clock : NONE;
        return Math.min(time, clock);
    }

    /** What time waits for, as a clause; null if all partitions are idle. */
    synchronized @Nullable String obstacle(long now) {
        String obstacle = null;
        long least = Long.MAX_VALUE;
        for (Spout spout : spouts) {
            if (spout.gapAt != NONE && now - spout.gapAt <= idleTimeout + FRESH_MILLIS) {
                return "the progress of '%s' is not known, or takes more than %d s to learn"
                        .formatted(spout.name, FRESH_MILLIS / 1_000);
            }
            for (Progress.Partition partition : spout.listed) {
                PartitionWatch watch = Objects.requireNonNull(spout.partitions.get(partition.name()));
                boolean backlog = partition.committed() < partition.end();
                if ((backlog || !watch.wasIdle(idleTimeout)) && watch.eventTime() < least) {
                    least = watch.eventTime();
                    obstacle = "partition " + partition.name() + " of '" + spout.name + "' "
                            + (backlog ? "has unfinished records" : "keeps getting records that are no newer");
                }
            }
        }
        return obstacle;
    }

    private final class Spout {
        private final String name;
        private final Progress progress;
        private List<Progress.Partition> listed = List.of();
        private Map<String, PartitionWatch> partitions = Map.of();
        private long askedAt = NONE;
        private long gapAt = NONE;

        Spout(String name, Progress progress) {
            this.name = name;
            this.progress = progress;
        }

        /** False while the broker does not answer. Nobody could write then, so the silence does not count as quiet. */
        boolean refresh(long now) {
            Progress.Reading reading = progress.latest();
            boolean fresh = reading != null && now - reading.askedAt() <= FRESH_MILLIS;
            if (reading == null || !fresh || (askedAt != NONE && reading.askedAt() - askedAt > FRESH_MILLIS)) {
                partitions.values().forEach(PartitionWatch::forget);
                interrupted = true;
                gapAt = now;
            }
            if (reading != null && fresh) {
                see(reading);
            }
            return fresh;
        }

        private void see(Progress.Reading reading) {
            Map<String, PartitionWatch> watches = new HashMap<>();
            for (Progress.Partition partition : reading.partitions()) {
                PartitionWatch known = partitions.get(partition.name());
                PartitionWatch watch = known == null ? new PartitionWatch(partition) : known;
                if (watch.see(partition, reading.askedAt())) {
                    resumption = null;
                    blankAt = NONE;
                }
                watches.put(partition.name(), watch);
            }
            partitions = watches;
            listed = reading.partitions();
            askedAt = reading.askedAt();
        }
    }
}
