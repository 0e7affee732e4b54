package dev.kedge.internal.state.outbox;

import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.state.store.OutboxStore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One sender's hold on an outbox. Each claim has a new random holder, so a sender whose calls succeed has held the outbox
 * ever since its claim. No clocks are compared: a lease has run out when its beat has been seen to stand still.
 */
final class OutboxLease {

    private static final long BEAT = TimeUnit.SECONDS.toNanos(1);
    private static final long TERM = TimeUnit.SECONDS.toNanos(3);
    private static final long NOBODY = 0;

    private final TopicOutbox outbox;

    private long holder = NOBODY;
    private boolean resting;
    private long renewedAt;

    private OutboxStore.@Nullable Head seen;
    private long seenSince;

    OutboxLease(TopicOutbox outbox) {
        this.outbox = outbox;
    }

    /** As far as this sender knows. */
    boolean isHeld() {
        return holder != NOBODY;
    }

    /** Whether it is held, and keeps others away. */
    boolean isActive() {
        return isHeld() && !resting;
    }

    long holder() {
        return holder;
    }

    /** Takes in what has just been read. */
    void observe(OutboxStore.Head head) {
        if (!head.equals(seen)) {
            seen = head;
            seenSince = now();
        }
    }

    /** When the lease that was last seen can be claimed, unless it is renewed. */
    long freeAt() {
        return seen == null || seen.beat() == OutboxStore.RESTING ? seenSince : seenSince + TERM;
    }

    boolean claim() {
        long next = outbox.newToken();
        if (seen == null || freeAt() > now() || !outbox.store.claim(outbox.name, seen, next)) {
            return false;
        }
        holder = next;
        renewed();
        return true;
    }

    long renewalAt() {
        return isActive() ? renewedAt + BEAT : Scheduler.NEVER;
    }

    /** False if it has been lost. */
    boolean renew() {
        boolean held = outbox.store.renew(outbox.name, holder);
        renewed();
        return held;
    }

    /** Another call to the store has raised the beat. */
    void renewed() {
        renewedAt = now();
        resting = false;
    }

    /** Lets others claim it at once, and keeps it until one does. */
    void rest() {
        outbox.store.rest(outbox.name, holder);
        resting = true;
    }

    /** Leaves it to run out. */
    void forget() {
        holder = NOBODY;
    }

    /** It is given up even if the store fails, and then runs out. */
    void release() {
        long last = holder;
        forget();
        if (last != NOBODY) {
            outbox.store.rest(outbox.name, last);
        }
    }

    private long now() {
        return outbox.scheduler.nanoTime();
    }
}
