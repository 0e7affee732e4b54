package dev.kedge.internal.state.store;

import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * One application's writes to a store that can go back in time, as by a restore or a failover. A <em>token</em> stands
 * for a write and all that the store held before it. An <em>incident</em> is raised when a token, or a write of this
 * process, is not in the store. It is kept in the store, and until it is resolved the store refuses all work on state.
 *
 * <p>Thread-safe. Methods block and fail as those of {@link Store} do, unless they say otherwise.
 */
public interface WriteHistory {

    /**
     * What a history covers.
     *
     * @param application the stored name
     * @param bolts the stored names of the stateful bolts
     * @param resent the namespaces of due rows whose results go through a hop to more state. Nothing else could make such
     *     a result again, so a delivered row is kept until a checkpoint covers it
     */
    record Scope(
            String application, Supplier<List<String>> bolts, Supplier<List<Namespace>> resent, LongSupplier clock) {}

    /** The offsets from which a replay would start, and when they were first seen to be these. */
    record Checkpoint(String offsets, long takenAt) {}

    /** Makes an empty write, whose token covers every write that this process has finished and every expected token. */
    String token();

    /** Has every later transaction look for the token. It does not block, and ignores another application's. */
    void expect(String token);

    /**
     * Looks for the expected tokens now, and returns the incident if there is one. Until this has passed once, the store
     * gives no lease, so nothing that is due is sent.
     */
    Optional<String> check();

    /** The incident that this process last saw. It does not block. */
    Optional<String> incident();

    /** False once this process has worked on the store, since what it remembers may rest on the lost writes. */
    boolean canResolve();

    /**
     * Stores where a replay would start, which frees the marks and delivered rows that it would not need.
     *
     * @param takenAt all that was committed or delivered before this time is covered
     */
    void saveCheckpoint(String checkpoint, long takenAt);

    Optional<Checkpoint> checkpoint();

    /** Whether the bolts have neither marks nor rows. */
    boolean isEmpty();

    /** Ends the incident, if it still stands, and takes the store as it is. */
    void accept(String incident);

    /** Ends the incident, if it still stands, for groups that have been rewound to the checkpoint. */
    void resumeFromCheckpoint(String incident);

    /** Deletes what is kept about processes that have long stopped writing. Their tokens stay valid. */
    void prune();
}
