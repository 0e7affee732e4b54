package dev.kedge.internal.kafka.deadletter;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Judges whether replaying a dead letter would apply its record to state a second time. */
@FunctionalInterface
public interface ReplayGuard {

    ReplayGuard NONE = (spout, failed, age) -> null;

    /** The age of a letter that comes back under a new id, which no state knows. */
    Duration FORGOTTEN = Duration.ofMillis(Long.MAX_VALUE);

    /**
     * That a record would be applied twice.
     *
     * @param bolt one that no longer remembers the record
     * @param refused whether the letter must not be replayed
     */
    record Risk(String bolt, boolean refused) {}

    /**
     * Null if there is none.
     *
     * @param failed the component that the letter names, if any
     * @param age since the record was first dead-lettered
     */
    @Nullable
    Risk riskOf(String spout, @Nullable String failed, Duration age);
}
