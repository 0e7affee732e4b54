package dev.kedge.internal.state;

import dev.kedge.RetryLaterException;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.state.store.MarkId;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an {@code @Idempotent} handler from being <em>called</em> twice for one mark in this replica. The store only
 * keeps the second call from being committed, which is too late for a payment. Shared by a bolt's tasks.
 */
final class InFlightKeys {

    /** The marks that are loaded and not yet committed, and by which round. */
    private final Map<MarkId, Object> inHand = new ConcurrentHashMap<>();

    /** The calls that succeeded but could not be written. Their retries write them, instead of calling again. */
    private final Map<MarkId, Unwritten> unwritten = new ConcurrentHashMap<>();

    private final AtomicLong calls = new AtomicLong();

    private record Unwritten(MarkId mark, long order, Delivery input, Effect effect) {}

    /** Must come before the mark is read, since a claim is released only after its commit. */
    boolean claim(StateCall attempt) {
        attempt.calledAt(calls.incrementAndGet());
        Object holder = inHand.putIfAbsent(attempt.identity.mark(), attempt.round);
        return holder == null || holder.equals(attempt.round);
    }

    void release(StateCall attempt) {
        inHand.remove(attempt.identity.mark(), attempt.round);
    }

    void keep(StateCall attempt, Delivery input, Effect effect) {
        MarkId mark = attempt.identity.mark();
        unwritten.put(mark, new Unwritten(mark, attempt.order(), input, effect));
    }

    /** Whether the handler has already been called for this mark, on behalf of another tuple. */
    boolean isKeptForAnother(StateCall attempt, Delivery input) {
        Unwritten kept = attempt.rules.idempotent() ? unwritten.get(attempt.identity.mark()) : null;
        return kept != null && !kept.input().equals(input);
    }

    /** Its mark is stored, so whatever was kept for it is of no use. */
    void forget(StateCall attempt) {
        unwritten.remove(attempt.identity.mark());
    }

    @Nullable
    Effect takeKept(StateCall attempt) {
        Unwritten kept = attempt.rules.idempotent() ? unwritten.remove(attempt.identity.mark()) : null;
        if (kept == null) {
            return null;
        }
        attempt.calledAt(kept.order());
        return kept.effect();
    }

    /**
     * Writes the calls whose tuples will not be retried, because their trees have ended, so that a replay finds their
     * marks. Earlier calls are written first, since these may build on them. One that the store refuses is forgotten.
     */
    void writeAbandoned(Consumer<Effect> writer) {
        if (unwritten.isEmpty()) {
            return;
        }
        List<Unwritten> all = unwritten.values().stream()
                .sorted(Comparator.comparingLong(Unwritten::order))
                .toList();
        int count = all.size();
        while (count > 0 && all.get(count - 1).input().isLive()) {
            count--;
        }
        Object holder = new Object();
        for (Unwritten kept : all.subList(0, count)) {
            if (inHand.putIfAbsent(kept.mark(), holder) != null) {
                return;
            }
            try {
                writer.accept(kept.effect());
                unwritten.remove(kept.mark(), kept);
            } catch (RetryLaterException outage) {
                throw outage;
            } catch (RuntimeException refused) {
                if (!kept.input().isLive()) {
                    unwritten.remove(kept.mark(), kept);
                }
            } finally {
                inHand.remove(kept.mark(), holder);
            }
        }
    }
}
