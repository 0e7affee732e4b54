package dev.kedge.internal.binding;

import dev.kedge.Origin;
import dev.kedge.Source;
import dev.kedge.SourceEmitter;
import dev.kedge.internal.engine.Failure;
import dev.kedge.internal.engine.Feed;
import dev.kedge.internal.engine.Intake;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Keys;
import dev.kedge.internal.scheduler.Scheduler;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Feeds a spout's task from the application's {@link Source}. A message is known by its id. */
public final class SourceFeed<T> implements Feed<Object> {

    /** A source that has just emitted is likely to again, so the wait for it starts short and doubles. */
    private static final long SHORTEST_WAIT = TimeUnit.MICROSECONDS.toNanos(100);

    private static final long LONGEST_WAIT = TimeUnit.MILLISECONDS.toNanos(1);

    /** Waking a thousand times a second costs 2% of a core, which a source that has gone quiet should not. */
    private static final long QUIET_AFTER = TimeUnit.SECONDS.toNanos(1);

    private static final long QUIET_WAIT = TimeUnit.MILLISECONDS.toNanos(20);

    private final Source<T> source;
    private final String spout;
    private final String storedName;
    private final int task;
    private final boolean feedsState;
    private final Scheduler clock;
    private @Nullable Out out;

    /** Zero while the source emits. */
    private long wait;

    private long emptySince;

    /** Acks wake the task sooner, but asking the source each time would send its messages on one by one. */
    private long askAt;

    /** @param feedsState whether a bolt downstream tells tuples apart by their ids */
    public SourceFeed(Source<T> source, Component spout, int task, boolean feedsState, Scheduler clock) {
        this.feedsState = feedsState;
        this.clock = clock;
        this.source = source;
        this.spout = spout.name();
        this.storedName = spout.storedName();
        this.task = task;
    }

    @Override
    public void open(Intake<Object> intake) {
        out = new Out(intake);
    }

    @Override
    public long poll() {
        long early = wait == 0 ? 0 : askAt - clock.nanoTime();
        if (early > 0) {
            return early;
        }
        Out emitter = Objects.requireNonNull(out);
        emitter.owner = Thread.currentThread();
        try {
            while (emitter.intake.room() > 0) {
                emitter.used = false;
                source.next(emitter);
                if (!emitter.used) {
                    return rest();
                }
                wait = 0;
            }
            return Scheduler.NEVER;
        } finally {
            emitter.owner = null;
        }
    }

    private long rest() {
        long now = clock.nanoTime();
        if (wait == 0) {
            emptySince = now;
            wait = SHORTEST_WAIT;
        } else {
            wait = now - emptySince < QUIET_AFTER ? Math.min(LONGEST_WAIT, wait * 2) : QUIET_WAIT;
        }
        askAt = now + wait;
        return wait;
    }

    @Override
    public void finished(Object messageId, long eventTime, boolean deadLettered) {
        if (!deadLettered) {
            source.ack(messageId);
        }
    }

    /** A {@link Source#fail} that throws is called again, like a dead letter that could not be written. */
    @Override
    public CompletionStage<?> deadLetter(Object messageId, Failure failure) {
        source.fail(messageId, failure.cause());
        return CompletableFuture.completedStage(null);
    }

    /** State knows tuples by this text, so its form must not change. */
    @Override
    public String id(Object messageId) {
        return storedName + ':' + Keys.canonical(messageId);
    }

    @Override
    public Origin origin(Object messageId, long sequence) {
        return new Origin(spout, null, task, sequence);
    }

    private final class Out implements SourceEmitter<T> {

        final Intake<Object> intake;

        /** The thread that is in {@link Source#next}. Others may read a stale value, but never see themselves. */
        @Nullable
        Thread owner;

        boolean used;

        Out(Intake<Object> intake) {
            this.intake = intake;
        }

        @Override
        public void emit(T value, Object messageId) {
            use();
            Objects.requireNonNull(messageId, "A message needs an id; without one, use emitUntracked");
            if (feedsState) {
                MessageIds.requireText(messageId);
            }
            intake.emit(messageId, value);
        }

        @Override
        public void emitUntracked(T value) {
            use();
            intake.emitUntracked(value);
        }

        private void use() {
            if (owner != Thread.currentThread()) {
                throw new IllegalStateException("'" + spout
                        + "' emitted outside next(), or from another thread. Queue the value, and emit it in next()");
            }
            used = true;
        }
    }
}
