package dev.kedge.internal.state;

import dev.kedge.internal.engine.Call;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.engine.Sink;
import dev.kedge.internal.spi.OutboundRecord;
import dev.kedge.internal.state.outbox.TopicOutbox;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The tuples that wait to be appended to an outbox, in order. Any thread may add, and one worker does the rest. Tuples
 * that arrive together share a stage, which saves their task from following each.
 */
final class AppendQueue {

    private static final int MOST_SHARING = 1_000;

    /** Guarded by this, as is the next. */
    private List<Pending> arrived = new ArrayList<>();

    private Group open = new Group();

    private final Deque<Pending> taken = new ArrayDeque<>();

    /** The worker sees it only once no more can join. */
    private static final class Group {
        final CompletableFuture<Boolean> stage = new CompletableFuture<>();
        final Map<Delivery, Throwable> refusals = new HashMap<>();
        int unsettled;
    }

    static final class Pending {

        final Call call;
        final Delivery tuple;
        final OutboundRecord record;
        final boolean appended;

        private final int size;

        /** Null once it is settled. */
        private @Nullable Group group;

        Pending(Call call, OutboundRecord record, boolean appended) {
            this.call = call;
            this.tuple = call.input();
            this.record = record;
            this.appended = appended;
            this.size = TopicOutbox.sizeOf(record);
        }

        boolean isSettled() {
            return group == null;
        }

        void refuse(Throwable cause) {
            Objects.requireNonNull(group).refusals.put(tuple, cause);
            settle();
        }

        /** Does nothing if it is settled. */
        void settle() {
            Group own = group;
            group = null;
            if (own == null || --own.unsettled > 0) {
                return;
            }
            if (own.refusals.isEmpty()) {
                own.stage.complete(true);
            } else {
                own.stage.completeExceptionally(new Sink.Refusals(own.refusals));
            }
        }
    }

    /** @param waiting hears how many have arrived that the worker has not taken in */
    CompletionStage<?> add(Pending pending, IntConsumer waiting) {
        Group group;
        int count;
        synchronized (this) {
            if (open.unsettled == MOST_SHARING) {
                open = new Group();
            }
            group = open;
            group.unsettled++;
            pending.group = group;
            arrived.add(pending);
            count = arrived.size();
        }
        waiting.accept(count);
        return group.stage;
    }

    synchronized int countArrived() {
        return arrived.size();
    }

    void takeIn() {
        List<Pending> more;
        synchronized (this) {
            more = arrived;
            arrived = new ArrayList<>();
            open = new Group();
        }
        taken.addAll(more);
    }

    /** Whether none that was taken in is left. */
    boolean isEmpty() {
        return taken.isEmpty();
    }

    /** The first, up to the one that reaches a limit. Those that are not settled must be {@link #putBack}. */
    List<Pending> next(int count, long bytes) {
        List<Pending> round = new ArrayList<>(Math.min(taken.size(), count));
        for (long size = 0; size < bytes && round.size() < count && !taken.isEmpty(); ) {
            Pending next = taken.remove();
            if (next.tuple.isLive()) {
                round.add(next);
                size += next.size;
            } else {
                next.settle();
            }
        }
        return round;
    }

    void putBack(List<Pending> round) {
        for (int i = round.size() - 1; i >= 0; i--) {
            if (!round.get(i).isSettled()) {
                taken.addFirst(round.get(i));
            }
        }
    }

    /** Lets go of the tuples of revoked partitions, which would pile up while nothing can be written. */
    void dropEnded() {
        putBack(next(Integer.MAX_VALUE, Long.MAX_VALUE));
    }
}
