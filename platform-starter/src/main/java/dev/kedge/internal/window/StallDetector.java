package dev.kedge.internal.window;

import dev.kedge.internal.spi.TroubleLog;
import org.jspecify.annotations.Nullable;

/** Whether one bolt's watermark has stood still for too long, and why. Thread-safe, and never blocks. */
final class StallDetector {

    private final String bolt;
    private final long limit;
    private final TroubleLog troubles;
    private long freeAt;
    private long passedAt;
    private @Nullable String obstacle;

    /** @param limit milliseconds */
    StallDetector(String bolt, long limit, long now, TroubleLog troubles) {
        this.troubles = troubles;
        this.bolt = bolt;
        this.limit = limit;
        this.freeAt = now;
        this.passedAt = now;
    }

    /**
     * Notes the end of an attempt to raise the watermark.
     *
     * @param holding what it waits for; null if it has moved, or has no reason to
     */
    synchronized void passed(long now, @Nullable String holding) {
        passedAt = now;
        obstacle = holding;
        freeAt = holding == null ? now : freeAt;
    }

    /** Raises or clears the trouble. It is not for the thread that raises the watermark, which may hang. */
    synchronized void check(long now) {
        if (now - freeAt < limit) {
            troubles.clear(this);
            return;
        }
        String reason = obstacle == null || now - passedAt >= limit / 2
                ? "the state store does not answer, or its pool has no free connection"
                : obstacle;
        troubles.raise(
                this,
                "The watermark of '%s' has stopped, so no window closes and no timer fires: %s."
                        .formatted(bolt, reason));
    }
}
