package dev.kedge.internal.state.store;

import java.util.Collection;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.RowCallbackHandler;

/** Reads and writes many rows at a time, in the tables whose key is {@code id}, in a transaction that the caller holds. */
interface RowStatements {

    record MarkRow(UUID id, long tuple, @Nullable String emits, long retention) {}

    void select(String columns, String table, Collection<UUID> ids, RowCallbackHandler each);

    /**
     * Returns how many rows it deleted.
     *
     * @param where ends where a condition can follow
     */
    int delete(String table, String where, Collection<UUID> ids, Object... arguments);

    /**
     * Returns how many rows of {@code kedge_value} it changed.
     *
     * @param setAndWhere ends where a condition can follow
     */
    int updateValues(String setAndWhere, Collection<UUID> ids, Object... arguments);

    /** Writes a value whatever was there. */
    void putValue(Namespace namespace, StateRow row);

    /**
     * Makes the inserts, updates and deletes. Fails on the table's key if an insert exists.
     *
     * @throws Refused if a row no longer has the version that was read
     */
    void writeValues(Changes changes);

    /** Fails on the table's key if a mark exists. */
    void insertMarks(String table, String bolt, long now, Collection<MarkRow> marks);
}
