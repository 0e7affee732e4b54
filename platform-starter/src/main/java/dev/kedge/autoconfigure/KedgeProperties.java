package dev.kedge.autoconfigure;

import dev.kedge.internal.assembly.Settings;
import dev.kedge.internal.binding.RetryOverrides;
import dev.kedge.internal.engine.Rate;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.NestedConfigurationProperty;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The properties of the topology as a whole.
 *
 * @param enabled Whether spouts and bolts are run at all.
 * @param autoStartup Whether the topology starts with the application. If not, start the lifecycle bean
 *     "kedgeTopology".
 * @param name Prefix of consumer groups, internal topics and stored state. Defaults to spring.application.name.
 * @param maxPending Most open trees per spout task, shared fairly among its partitions.
 * @param maxPendingBytes Most bytes of Kafka records in open trees per spout task, shared fairly among its partitions.
 * @param messageTimeout How long a manualAck bolt may hold a tuple, or a returned stage stay incomplete, before the tree
 *     is replayed.
 * @param commitInterval Time between commits of Kafka offsets.
 * @param shutdownTimeout How long a shutdown waits for open trees before it abandons them.
 * @param shareThreads Whether tasks whose calls are short share one thread for each core. If not, each task stays on
 *     a thread of its own.
 * @param components Overrides for single spouts and bolts, by name.
 */
@ConfigurationProperties("kedge")
record KedgeProperties(
        @DefaultValue("true") boolean enabled,
        @DefaultValue("true") boolean autoStartup,
        @Nullable String name,
        @DefaultValue("10000") int maxPending,
        @DefaultValue("32MB") DataSize maxPendingBytes,
        @DefaultValue("30s") Duration messageTimeout,
        @DefaultValue Retry retry,
        @DefaultValue("1s") Duration commitInterval,
        @DefaultValue("20s") Duration shutdownTimeout,
        @DefaultValue("true") boolean shareThreads,
        @DefaultValue Map<String, ComponentOverrides> components) {

    KedgeProperties {
        Ranges.name("name", name);
        Ranges.count("max-pending", maxPending, Ranges.MOST_TUPLES);
        Ranges.count("max-pending-bytes", maxPendingBytes.toBytes(), Long.MAX_VALUE);
        Ranges.positive("message-timeout", messageTimeout);
        Ranges.positive("commit-interval", commitInterval);
        Ranges.notNegative("shutdown-timeout", shutdownTimeout);
    }

    /**
     * The defaults for retries and replays.
     *
     * @param attempts Calls that a tuple gets, the first included, before its record is dead-lettered.
     * @param backoff Wait before the first retry. It doubles each time, less up to a fifth of jitter.
     * @param maxBackoff Longest wait between two calls.
     * @param maxOutage How long a tuple is retried through an outage before its record is dead-lettered. By default
     *     there is no limit.
     */
    record Retry(
            @DefaultValue("5") int attempts,
            @DefaultValue("100ms") Duration backoff,
            @DefaultValue("30s") Duration maxBackoff,
            @Nullable Duration maxOutage) {

        Retry {
            ComponentRetry.check(attempts, backoff, maxBackoff, maxOutage);
        }
    }

    /**
     * What one component does differently.
     *
     * @param parallelism Number of tasks in each replica.
     * @param concurrency Calls or incomplete stages that each task runs at once, for different keys.
     * @param queueSize Most tuples in the queue of each task. Defaults to kedge.max-pending.
     * @param messageTimeout Overrides kedge.message-timeout.
     * @param rateLimit Most calls of all the bolt's handlers in all replicas, like 50/s, 600/m or 1000/h. Replaces its
     *     RateLimit annotations.
     */
    record ComponentOverrides(
            @Nullable Integer parallelism,
            @Nullable Integer concurrency,
            @Nullable Integer queueSize,
            @Nullable Duration messageTimeout,
            @Nullable String rateLimit,
            @DefaultValue @NestedConfigurationProperty ComponentRetry retry) {

        ComponentOverrides {
            if (queueSize != null) {
                Ranges.count("queue-size", queueSize, Ranges.MOST_TUPLES);
            }
            Ranges.positive("message-timeout", messageTimeout);
            rateOf(rateLimit);
        }

        static @Nullable Rate rateOf(@Nullable String text) {
            try {
                return text == null ? null : Rate.parse(text);
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException("rate-limit " + e.getMessage(), e);
            }
        }
    }

    /** Overrides kedge.retry and the component's own RetryPolicy. */
    record ComponentRetry(
            @Nullable Integer attempts,
            @Nullable Duration backoff,
            @Nullable Duration maxBackoff,
            @Nullable Duration maxOutage) {

        ComponentRetry {
            check(attempts, backoff, maxBackoff, maxOutage);
        }

        static void check(
                @Nullable Integer attempts,
                @Nullable Duration backoff,
                @Nullable Duration maxBackoff,
                @Nullable Duration maxOutage) {
            if (attempts != null) {
                Ranges.count("attempts", attempts, Integer.MAX_VALUE);
            }
            Ranges.notNegative("backoff", backoff);
            Ranges.notNegative("max-backoff", maxBackoff);
            Ranges.notNegative("max-outage", maxOutage);
        }
    }

    Settings toSettings(String applicationName) {
        Map<String, Settings.Overrides> overrides = new LinkedHashMap<>();
        components.forEach((component, own) -> overrides.put(
                component,
                new Settings.Overrides(
                        own.parallelism(),
                        own.concurrency(),
                        own.queueSize(),
                        own.messageTimeout(),
                        ComponentOverrides.rateOf(own.rateLimit()),
                        new RetryOverrides(
                                own.retry().attempts(),
                                own.retry().backoff(),
                                own.retry().maxBackoff(),
                                own.retry().maxOutage(),
                                List.of(),
                                List.of()))));
        return new Settings(
                // An application's name may be prose, but groups and topics allow few characters.
                name == null ? applicationName.replaceAll("[^A-Za-z0-9_.-]", "-") : name,
                maxPending,
                maxPendingBytes.toBytes(),
                messageTimeout,
                new RetryOverrides(
                        retry.attempts(), retry.backoff(), retry.maxBackoff(), retry.maxOutage(), List.of(), List.of()),
                commitInterval,
                shutdownTimeout,
                overrides);
    }
}
