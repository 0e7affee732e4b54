package dev.kedge.internal.state.store;

import dev.kedge.RetryLaterException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Marks, rows and watermarks, shared by all tasks and replicas. Each method is atomic, may block, and throws {@link
 * RetryLaterException} for every failure of its own, after which a write may or may not have happened. Times are epoch
 * milliseconds; a store has no clock. Rows' ids are unique across bolts.
 */
public interface Store {

    /** The watermark of a bolt that has none yet. */
    long NO_WATERMARK = Long.MIN_VALUE;

    /** The watermark of rows that a reset has replaced. Nothing may be done on the strength of them. */
    long RETIRED = Long.MAX_VALUE;

    /** Starts to watch for rollbacks, before any bolt uses the store. Empty for a store that a restart empties. */
    default Optional<WriteHistory> watch(WriteHistory.Scope scope) {
        return Optional.empty();
    }

    /** That of its tables, without blocking; 0 until its database has been reached. */
    default int schemaVersion() {
        return 2;
    }

    /** What a round of calls needs. A mark may be named more than once. */
    Snapshot read(String bolt, Collection<MarkId> marks, Collection<UUID> rows);

    /**
     * Writes all of the changes, or none if one of their conditions does not hold. Inside a transaction on the store's
     * database it takes part, and the caller must roll back on {@code false}.
     */
    boolean write(Changes changes);

    /** Whether this thread is inside a transaction that {@link #write} would take part in. */
    default boolean isInTransaction() {
        return false;
    }

    /**
     * Precedes the call of a handler in its transaction, and says whether {@link #write} will take part in that. If so,
     * the write fails should the database have ended the transaction meanwhile.
     */
    default boolean enlist() {
        return isInTransaction();
    }

    OutboxStore outboxes();

    Optional<StateRow> find(UUID id);

    /**
     * A map's entries in order of position, from one position up to but not including another. It may be asked inside a
     * handler's transaction.
     */
    List<MapEntry> entries(UUID map, String from, String to, int limit);

    /**
     * Says at start-up that maps will be used. A database that cannot be reached is checked when it can be.
     *
     * @param user the subject of a sentence, such as "Bolt 'visits'"
     * @throws UnusableStoreException if the database has no table for entries
     */
    default void requireEntries(String user) {}

    /** Writes a row whatever was there. */
    void put(Namespace namespace, StateRow row);

    /** Writes a row if it still has the version, or if there is none and the version is null. Says whether it did. */
    default boolean replace(Namespace namespace, @Nullable Long version, StateRow row) {
        List<StateRow> inserts = version == null ? List.of(row) : List.of();
        List<Changes.Update> updates = version == null ? List.of() : List.of(new Changes.Update(version, row));
        return write(new Changes(namespace, 0, List.of(), inserts, updates, List.of(), StateRow.NEVER));
    }

    /** Deletes rows whatever their versions. */
    void delete(Collection<UUID> rows);

    /**
     * Where a bolt's time stands. The watermark is read first, and then the namespaces in order.
     *
     * @param earliestDue the least {@link StateRow#due} in the namespaces, or {@link StateRow#NEVER}
     */
    record Timing(long watermark, long earliestDue) {}

    /** A bolt must be read, by this or by {@link #read}, before its watermark or lease is written or relied on. */
    Timing timing(String bolt, List<Namespace> namespaces);

    default long watermark(String bolt) {
        return timing(bolt, List.of()).watermark();
    }

    default long earliestDue(Namespace namespace) {
        return timing(namespace.bolt(), List.of(namespace)).earliestDue();
    }

    /** Raises the watermark, unless it is there already. Waits for the writes that rely on the old one. */
    void advanceWatermark(String bolt, long time);

    /** Rows that are due at {@code time}, earliest first, starting behind {@code after}. */
    List<StateRow> due(Namespace namespace, long time, @Nullable StateRow after, int limit);

    /** All of a namespace's rows, in pages. A row whose {@link StateRow#due} changes meanwhile may be missed or met twice. */
    default List<StateRow> rows(Namespace namespace, @Nullable StateRow after, int limit) {
        return due(namespace, StateRow.NEVER, after, limit);
    }

    /** A namespace's rows in an order of their ids, so that one that exists throughout is met once, whatever changes. */
    List<StateRow> page(Namespace namespace, @Nullable UUID after, int limit);

    /** Those with this {@link StateRow#key}. It looks through the whole namespace. */
    List<StateRow> rowsOf(Namespace namespace, String key);

    /** Deletes rows whatever their kinds and versions, as a write whose loss is noticed. Says how many there were. */
    int erase(Collection<UUID> rows);

    /** The stored names of the bolts that have been read, among those that start with the prefix. */
    List<String> bolts(String prefix);

    /** This and {@link #hasMarks} may be asked before a rollback has been looked for. */
    boolean hasRows(Namespace namespace);

    boolean hasMarks(String bolt);

    /** Deletes marks whatever their age, from about as many rows as the limit, and says whether any are left. */
    boolean dropMarks(String bolt, int limit);

    /** Moves the earliest due rows to another namespace under new ids, which frees their keys, and says how many. */
    int moveDue(Namespace from, Namespace to, long time, int limit);

    /** Moves rows to another namespace as they are, and says how many it moved. */
    int move(Collection<UUID> rows, Namespace to);

    /** As {@link #move}, for those of the rows that are still in a namespace. Of two callers, one moves a row. */
    int moveFrom(Namespace from, Collection<UUID> rows, Namespace to);

    long count(Namespace namespace);

    /**
     * Deletes due rows, and says how many. Large maps lose their entries over several calls, each of which answers with
     * the limit, so this is only for maps that nothing reads any more.
     */
    int deleteDue(Namespace namespace, long time, int limit);

    /** Takes or renews the turn to send a bolt's due rows, unless another holder's lasts past {@code now}. */
    boolean lease(String bolt, long holder, long now, long until);

    /** Notes that the records of all marks written before {@code through} were committed by the time {@code at}. */
    void settle(String bolt, long through, long at);

    /** Deletes marks that were {@link #settle settled} at least their retention ago, and says in how many rows. */
    int purgeMarks(String bolt, long now, int limit);
}
