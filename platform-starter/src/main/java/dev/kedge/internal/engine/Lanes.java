package dev.kedge.internal.engine;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each key in order. A key whose tuple is running, gathered into a group or backing off has a lane, where its
 * later tuples wait; a tuple with no key has a lane to itself. Of the lanes that can go on, the one with the oldest
 * tuple goes first, unless its port holds it back. The task's thread owns all of it.
 */
final class Lanes {

    private static final Comparator<Delivery> BY_ARRIVAL = Comparator.comparingLong(delivery -> delivery.sequence);

    private final Timers timers;
    private final Map<Object, Lane> open = new HashMap<>();
    /** Every tuple that is waiting or taken. */
    private final Slots<Delivery> members = new Slots<>();

    /** The lanes that can go on, by their next tuple: for each port, those not in an outage and those in one. */
    private final List<PriorityQueue<Lane>> ready;

    private int untracked;

    static final class Lane {

        private final Object key;

        /** A tuple that is put back takes its old place. */
        private final PriorityQueue<Delivery> waiting = new PriorityQueue<>(2, BY_ARRIVAL);

        private int taken;

        /** What its taken tuples are part of, while more may join them. */
        private @Nullable Object sharedWith;

        private @Nullable Object backoff;
        private @Nullable PriorityQueue<Lane> queue;
        private long rank;

        private Lane(Object key) {
            this.key = key;
        }

        private boolean canGoOn() {
            return backoff == null && !waiting.isEmpty() && (taken == 0 || sharedWith != null);
        }
    }

    Lanes(Timers timers, int ports) {
        this.timers = timers;
        this.ready = Stream.generate(() -> new PriorityQueue<Lane>(Comparator.comparingLong(lane -> lane.rank)))
                .limit(2L * ports)
                .toList();
    }

    /** The tuples that are waiting or taken. Other threads may read it, inexactly. */
    int size() {
        return members.size();
    }

    /** Those of them that no spout's budget limits. */
    int untracked() {
        return untracked;
    }

    void add(Delivery delivery) {
        Lane lane = join(delivery);
        lane.waiting.add(delivery);
        review(lane);
    }

    /** Puts a tuple that is in no lane into its own, as one that has been taken. */
    void restore(Delivery delivery) {
        join(delivery).taken++;
    }

    private Lane join(Delivery delivery) {
        Object key = delivery.envelope.key;
        Lane lane = open.computeIfAbsent(key == null ? delivery : key, Lane::new);
        delivery.enter(lane, members.add(delivery));
        count(delivery, 1);
        return lane;
    }

    /**
     * The next tuple that may start, which stays where it is.
     *
     * @param mayStart asked of the first tuple of each kind. If it refuses, those behind that tuple wait too
     */
    @Nullable
    Delivery peek(Predicate<Delivery> mayStart) {
        Delivery oldest = null;
        for (int i = 0; i < ready.size(); i++) {
            Delivery first = firstOf(ready.get(i));
            if (first != null && (oldest == null || first.sequence < oldest.sequence) && mayStart.test(first)) {
                oldest = first;
            }
        }
        return oldest;
    }

    private static @Nullable Delivery firstOf(PriorityQueue<Lane> queue) {
        for (Lane lane = queue.peek(); lane != null; lane = queue.peek()) {
            if (lane.canGoOn()) {
                return lane.waiting.peek();
            }
            queue.remove().queue = null;
        }
        return null;
    }

    /** What the earlier tuples of its key were taken into, if any are unfinished. */
    @Nullable
    Object sharedWith(Delivery next) {
        return next.lane().sharedWith;
    }

    /**
     * Takes the tuple that {@link #peek} returned.
     *
     * @param sharedWith lets the key's next tuple start too; null makes it wait for this one
     */
    void take(Delivery next, @Nullable Object sharedWith) {
        Lane lane = queueOf(next).remove();
        lane.queue = null;
        lane.waiting.remove();
        lane.taken++;
        lane.sharedWith = sharedWith;
        review(lane);
    }

    /** Makes the key's next tuple wait for those that are taken. */
    void stopSharing(Delivery taken) {
        taken.lane().sharedWith = null;
    }

    void done(Delivery taken) {
        Lane lane = remove(taken);
        lane.taken--;
        review(lane);
    }

    /** Returns a taken tuple to its lane, which then waits until the given time, or not at all if that is 0. */
    void putBack(Delivery taken, long until) {
        Lane lane = taken.lane();
        lane.taken--;
        lane.waiting.add(taken);
        if (until > 0 && lane.backoff == null) {
            Object backoff = new Object();
            lane.backoff = backoff;
            timers.at(until, () -> {
                if (lane.backoff == backoff) {
                    lane.backoff = null;
                    review(lane);
                }
            });
        }
        review(lane);
    }

    /** Drops the waiting tuples whose trees have ended, and ends the backoffs that were theirs. */
    void sweep() {
        for (Lane lane : List.copyOf(open.values())) {
            Delivery head = lane.waiting.peek();
            if (head != null && !head.isLive()) {
                lane.backoff = null;
            }
            lane.waiting.removeIf(delivery -> {
                boolean dead = !delivery.isLive();
                if (dead) {
                    remove(delivery);
                }
                return dead;
            });
            review(lane);
        }
    }

    @SuppressWarnings("ReferenceEquality") // Queues are told apart by identity.
    private void review(Lane lane) {
        if (lane.taken == 0) {
            lane.sharedWith = null;
            if (lane.waiting.isEmpty()) {
                open.remove(lane.key, lane);
            }
        }
        if (!lane.canGoOn()) {
            return;
        }
        Delivery next = lane.waiting.element();
        PriorityQueue<Lane> queue = queueOf(next);
        if (lane.queue != queue) {
            if (lane.queue != null) {
                lane.queue.remove(lane);
            }
            lane.queue = queue;
            lane.rank = next.rank();
            queue.add(lane);
        }
    }

    private PriorityQueue<Lane> queueOf(Delivery next) {
        return ready.get(2 * next.port.index + (next.isInOutage() ? 1 : 0));
    }

    /** The tuples that are waiting or taken. Any thread. */
    List<Delivery> snapshot() {
        return members.snapshot();
    }

    private Lane remove(Delivery delivery) {
        Lane lane = delivery.lane();
        members.remove(delivery.leaveLane());
        count(delivery, -1);
        return lane;
    }

    private void count(Delivery delivery, int change) {
        untracked += delivery.envelope.tracked == null ? change : 0;
    }
}
