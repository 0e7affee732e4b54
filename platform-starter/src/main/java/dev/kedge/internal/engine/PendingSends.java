package dev.kedge.internal.engine;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * The tuples that a sink has sent and the far end has yet to confirm. They are in no lane, since the sink keeps them in
 * order; one that fails returns to its old place. Tuples that were given the same stage are followed as one. The task's
 * thread owns it; other threads only add to {@code answered}.
 */
final class PendingSends {

    private final Runnable wakeTask;
    private final Lanes lanes;
    private final TupleOutcomes outcomes;
    private final IdentityHashMap<CompletionStage<?>, Send> byStage = new IdentityHashMap<>();
    private final List<Send> unfollowed = new ArrayList<>();
    private final Set<Send> followed = ConcurrentHashMap.newKeySet();
    private final Queue<Send> answered = new ConcurrentLinkedQueue<>();
    private int size;
    private int untracked;

    private static final class Send {

        final CompletionStage<?> stage;
        final long sentAt;

        /** Unchanged once it is followed. */
        final List<Delivery> tuples = new ArrayList<>();

        @Nullable
        Throwable failure;

        Send(CompletionStage<?> stage, long sentAt) {
            this.stage = stage;
            this.sentAt = sentAt;
        }
    }

    PendingSends(Runnable wakeTask, Lanes lanes, TupleOutcomes outcomes) {
        this.wakeTask = wakeTask;
        this.lanes = lanes;
        this.outcomes = outcomes;
    }

    /** Sends the call's tuple, which is in no lane. */
    void send(Call call, long now) {
        Delivery tuple = call.input();
        CompletionStage<?> stage;
        try {
            stage = Objects.requireNonNull(call.run(), "A sink returned no stage");
        } catch (Throwable e) {
            tuple.port.stats.countAttempt();
            fail(tuple, e);
            return;
        }
        Send send = byStage.get(stage);
        if (send == null) {
            send = new Send(stage, now);
            byStage.put(stage, send);
            unfollowed.add(send);
        }
        send.tuples.add(tuple);
        count(tuple, 1);
    }

    /** Listens for the answers to what has been sent. Called at the end of each pass. */
    void follow() {
        if (unfollowed.isEmpty()) {
            return;
        }
        for (Send send : unfollowed) {
            byStage.remove(send.stage);
            followed.add(send);
            send.stage.whenComplete((result, failure) -> {
                send.failure = failure;
                answered.add(send);
                wakeTask.run();
            });
        }
        unfollowed.clear();
    }

    /** Acks what has been confirmed, and retries or gives up what has been refused. */
    void collect(long now) {
        for (Send send = answered.poll(); send != null; send = answered.poll()) {
            followed.remove(send);
            for (Delivery tuple : send.tuples) {
                count(tuple, -1);
                // Read in this short loop, so that its tree is in the cache for the ack.
                tuple.envelope.isLive();
                tuple.port.stats.countAttempt();
                tuple.port.stats.addExecuteNanos(Math.max(0, now - send.sentAt));
            }
            if (send.failure == null) {
                outcomes.confirmed(send.tuples);
            } else if (Failure.unwrapped(send.failure) instanceof Sink.Refusals some) {
                for (Delivery tuple : send.tuples) {
                    Throwable cause = some.causes.get(tuple);
                    if (cause == null) {
                        outcomes.confirmed(List.of(tuple));
                    } else {
                        fail(tuple, cause);
                    }
                }
            } else {
                Throwable cause = Failure.unwrapped(send.failure);
                send.tuples.forEach(tuple -> fail(tuple, cause));
            }
        }
    }

    private void fail(Delivery tuple, Throwable cause) {
        lanes.restore(tuple);
        outcomes.failed(List.of(tuple), cause);
    }

    private void count(Delivery tuple, int change) {
        size += change;
        untracked += tuple.envelope.tracked == null ? change : 0;
    }

    /** Other threads may read it, inexactly. */
    int size() {
        return size;
    }

    /** Those of them that no spout's budget limits. */
    int untracked() {
        return untracked;
    }

    /** Any thread. */
    List<Delivery> snapshot() {
        return followed.stream().flatMap(send -> send.tuples.stream()).toList();
    }
}
