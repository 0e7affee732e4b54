package dev.kedge.internal.assembly;

import dev.kedge.internal.binding.DeclarationReader;
import dev.kedge.internal.binding.RetryOverrides;
import dev.kedge.internal.engine.Rate;
import dev.kedge.internal.engine.TaskLimits;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The properties that every part needs.
 *
 * @param retry the defaults, with nothing unset but {@code maxOutage}
 * @param components overrides, by the name that the properties use
 */
public record Settings(
        String name,
        int maxPending,
        long maxPendingBytes,
        Duration messageTimeout,
        RetryOverrides retry,
        Duration commitInterval,
        Duration shutdownTimeout,
        Map<String, Overrides> components)
        implements DeclarationReader.Sizing {

    private static final Overrides NONE = new Overrides(null, null, null, null, null, RetryOverrides.NONE);

    public record Overrides(
            @Nullable Integer parallelism,
            @Nullable Integer concurrency,
            @Nullable Integer queueSize,
            @Nullable Duration messageTimeout,
            @Nullable Rate rateLimit,
            RetryOverrides retry) {}

    Overrides of(String component) {
        Overrides exact = components.get(component);
        return exact != null
                ? exact
                : components.entrySet().stream()
                        .filter(entry -> names(entry.getKey(), component))
                        .map(Map.Entry::getValue)
                        .findFirst()
                        .orElse(NONE);
    }

    /** An environment variable cannot spell a name's case or dashes. */
    static boolean names(String key, String component) {
        return key.equals(component) || key.equalsIgnoreCase(component.replaceAll("[^A-Za-z0-9]", ""));
    }

    @Override
    public int parallelism(String component, int declared) {
        return Objects.requireNonNullElse(of(component).parallelism(), declared);
    }

    @Override
    public int concurrency(String component, int declared) {
        return Objects.requireNonNullElse(of(component).concurrency(), declared);
    }

    /** A queue holds a spout's whole budget by default, so that one slow task does not stop the partitions of others. */
    TaskLimits limits(String component) {
        Overrides own = of(component);
        return new TaskLimits(
                maxPending,
                Objects.requireNonNullElse(own.queueSize(), maxPending),
                Objects.requireNonNullElse(own.messageTimeout(), messageTimeout));
    }
}
