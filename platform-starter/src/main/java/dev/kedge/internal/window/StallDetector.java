package dev.kedge.internal.window;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Whether one bolt's watermark has stood still for too long, and why. Thread-safe, and never blocks. */
final class StallDetector {

    private static final Logger LOG = LoggerFactory.getLogger(StallDetector.class);

    private final String bolt;
    private final long limit;
    private long freeAt;
    private long passedAt;
    private @Nullable String obstacle;
    private @Nullable String trouble;

    /** @param limit milliseconds */
    StallDetector(String bolt, long limit, long now) {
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

    /** Judges, and logs a stall's beginning and end. It is not for the thread that raises the watermark, which may hang. */
    synchronized void check(long now) {
        String before = trouble;
        trouble = now - freeAt < limit
                ? null
                : "The watermark of '%s' has stopped, so no window closes and no timer fires: %s."
                        .formatted(
                                bolt,
                                obstacle == null || now - passedAt >= limit / 2
                                        ? "the state store does not answer, or its pool has no free connection"
                                        : obstacle);
        if (before == null && trouble != null) {
            LOG.error(trouble);
        } else if (before != null && trouble == null) {
            LOG.info("The watermark of '{}' moves again", bolt);
        }
    }

    synchronized Optional<String> trouble() {
        return Optional.ofNullable(trouble);
    }
}
