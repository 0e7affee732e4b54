package dev.kedge.internal.window;

import static dev.kedge.internal.engine.Progress.NONE;

import dev.kedge.Origin;
import dev.kedge.internal.engine.BranchReplay;
import dev.kedge.internal.engine.Failure;
import dev.kedge.internal.engine.Feed;
import dev.kedge.internal.engine.FutureTimes;
import dev.kedge.internal.engine.Intake;
import dev.kedge.internal.engine.Progress;
import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.spi.OpenMessages;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Makes a partition of a feed that has none, such as one task of a {@code Source}. Its messages are numbered as they
 * come, and committed in that order. It has a backlog unless its last poll had room, and brought nothing. The task's
 * thread owns all but the volatile fields.
 */
final class WatchedFeed<M> implements Feed<M> {

    private final Feed<M> feed;
    private final Scheduler scheduler;
    private final Runnable changed;
    private final IdentityHashMap<M, Open> open = new IdentityHashMap<>();

    private final OpenMessages<Open> inOrder = new OpenMessages<>(NONE, NONE, FutureTimes.EMPTY);

    private @Nullable Intake<M> task;
    private long admitted;

    private volatile Progress.Partition partition;
    private volatile long pollingSince = Scheduler.NEVER;

    private static final class Open extends OpenMessages.Node<Open> {

        final long position;
        final long admittedAt;

        /** An older one for the same object. Nothing says which of the two has finished, so the older stays open. */
        final @Nullable Open twin;

        Open(long position, long admittedAt, @Nullable Open twin) {
            this.position = position;
            this.admittedAt = admittedAt;
            this.twin = twin;
        }

        @Override
        protected long position() {
            return position;
        }
    }

    WatchedFeed(Feed<M> feed, String name, Scheduler scheduler, Runnable changed) {
        this.feed = feed;
        this.scheduler = scheduler;
        this.changed = changed;
        this.partition = new Progress.Partition(name, 0, 1, NONE, NONE);
    }

    /** The progress of a spout whose tasks have these feeds. A feed that hangs in a poll makes it stale. */
    static Progress.Reading read(List<WatchedFeed<?>> feeds, FutureTimes earlier, long now) {
        long askedAt = feeds.stream().mapToLong(feed -> feed.pollingSince).reduce(now, Math::min);
        return new Progress.Reading(
                askedAt,
                feeds.stream().map(feed -> feed.partitionWith(earlier, now)).toList());
    }

    private Progress.Partition partitionWith(FutureTimes earlier, long now) {
        Progress.Partition own = partition;
        return new Progress.Partition(
                own.name(),
                own.committed(),
                own.end(),
                own.eventTime(),
                own.lastDated(),
                own.future().withAll(earlier, now));
    }

    @Override
    public void obey(BranchReplay.Gate gate) {
        feed.obey(gate);
    }

    @Override
    public long replayOf(M message) {
        return feed.replayOf(message);
    }

    @Override
    public void open(Intake<M> intake) {
        task = intake;
        feed.open(new Counting(intake));
    }

    @Override
    public long poll() {
        boolean hadRoom = Objects.requireNonNull(task).room() > 0;
        long before = admitted;
        boolean drained = false;
        pollingSince = scheduler.currentTimeMillis();
        try {
            long delay = feed.poll();
            drained = hadRoom && admitted == before;
            return delay;
        } finally {
            publish(drained);
            pollingSince = Scheduler.NEVER;
        }
    }

    private void publish(boolean drained) {
        Open oldest = inOrder.oldest();
        long position = oldest == null ? admitted : oldest.position;
        long end = drained ? admitted : admitted + 1;
        if (position != partition.committed() || end != partition.end()) {

            partition = new Progress.Partition(
                    partition.name(), position, end, inOrder.eventTime(), inOrder.lastDated(), inOrder.future());
            changed.run();
        }
    }

    private void opened(M message) {
        Open last = new Open(admitted++, pollingSince, open.get(message));
        open.put(message, last);
        inOrder.add(last);
    }

    private void ended(M message, long eventTime) {
        Open done = open.remove(message);
        if (done == null) {
            return;
        }
        if (done.twin != null) {
            open.put(message, done.twin);
        }
        inOrder.finish(done, Progress.creditedTime(eventTime, done.admittedAt, done.admittedAt));
        inOrder.noteFuture(eventTime, done.admittedAt);
    }

    @Override
    public boolean isHeldBack() {
        return feed.isHeldBack();
    }

    @Override
    public void finished(M message, long eventTime, boolean deadLettered) {
        ended(message, eventTime);
        feed.finished(message, eventTime, deadLettered);
    }

    @Override
    public CompletionStage<?> deadLetter(M message, Failure failure) {
        return feed.deadLetter(message, failure);
    }

    @Override
    public String id(M message) {
        return feed.id(message);
    }

    @Override
    public Origin origin(M message, long sequence) {
        return feed.origin(message, sequence);
    }

    @Override
    public List<Origin> origins(M message, long sequence) {
        return feed.origins(message, sequence);
    }

    @Override
    public long timestamp(M message) {
        return feed.timestamp(message);
    }

    @Override
    public void requireTimestamp(M message) {
        feed.requireTimestamp(message);
    }

    @Override
    public int sourceTask(M message) {
        return feed.sourceTask(message);
    }

    @Override
    public void close() {
        feed.close();
    }

    private final class Counting implements Intake<M> {
        private final Intake<M> intake;

        Counting(Intake<M> intake) {
            this.intake = intake;
        }

        @Override
        public void admit(M message, @Nullable Object orderKey) {
            intake.admit(message, orderKey);
            opened(message);
        }

        @Override
        public void emit(M message, Object value) {
            intake.emit(message, value);
            opened(message);
        }

        @Override
        public void revoke(Predicate<M> which) {
            intake.revoke(which);
            for (M message : open.keySet().stream().filter(which).toList()) {
                while (open.containsKey(message)) {
                    ended(message, NONE);
                }
            }
        }

        @Override
        public int room() {
            return intake.room();
        }

        @Override
        public void emitUntracked(Object value) {
            intake.emitUntracked(value);
        }

        @Override
        public void caughtUp() {
            intake.caughtUp();
        }

        @Override
        public boolean isHalted() {
            return intake.isHalted();
        }

        @Override
        public void wake() {
            intake.wake();
        }

        @Override
        public void crash(Throwable cause) {
            intake.crash(cause);
        }
    }
}
