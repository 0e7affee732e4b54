package dev.kedge.autoconfigure;

import dev.kedge.internal.observe.ObserveOptions;
import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * How the topology is watched.
 *
 * @param hangTimeout How long one call into the application's code may run before liveness fails. Kedge's own waits for
 *     the database and the broker do not count.
 * @param observationEnabled Whether to make a Micrometer observation, and so a span, of every attempt at every tuple.
 * @param mdc Which calls have their component, task and origin in the logging context. With 'auto', a handler's first
 *     2,000 calls in each second and task do.
 */
@ConfigurationProperties("kedge")
record ObserveProperties(
        @DefaultValue("5m") Duration hangTimeout,
        @DefaultValue("false") boolean observationEnabled,
        @DefaultValue("auto") ObserveOptions.Mdc mdc) {

    ObserveProperties {
        Ranges.positive("hang-timeout", hangTimeout);
    }
}
