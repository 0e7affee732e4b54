package dev.kedge.internal.observe;

import io.micrometer.observation.ObservationRegistry;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How closely to watch.
 *
 * @param keepValues false if nobody may be shown keys, payloads and error messages, so lineage need not keep them
 * @param observations null while tracing is off
 */
public record ObserveOptions(
        Duration hangTimeout,
        Mdc mdc,
        boolean keepValues,
        @Nullable ObservationRegistry observations) {

    /** Which calls have their component, task and origin in the logging context. */
    public enum Mdc {
        /** A handler's first 2,000 calls in each second and task; all calls while they are traced or logged. */
        AUTO,
        /** All calls. */
        ALWAYS,
        /** No call. */
        NEVER
    }
}
