package dev.kedge.internal.state.store;

import java.util.List;
import java.util.UUID;

/** The statements behind {@link MarkRuns}, in a transaction that the caller holds. */
interface RunStatements {

    String INSERT =
            "insert into kedge_mark_run (log, last_offset, id, first_offset, retention, written_at, bolt, marks, emits)"
                    + " values ";

    record Key(UUID log, long lastOffset, long firstOffset, long id) {}

    record Row(Key key, MarkRun run) {}

    /** A run that reaches into a span. */
    record Found(Span span, MarkRun run, long writtenAt) {}

    /**
     * Rows of {@code kedge_mark_lock}, which are made if they are missing.
     *
     * @param stripes in order
     * @param shared whether the rows are left as they are, and others may share them; then there is only one
     */
    record Locks(String bolt, List<Integer> stripes, boolean shared) {}

    List<Found> search(String bolt, List<Span> spans, boolean withEmits);

    /**
     * Takes the locks, and then finds the runs without their emits. It finds all that were committed by then and that
     * the table's key would not keep out, or else it fails.
     *
     * @param joined whether the transaction is the application's, which may have an old snapshot
     */
    List<Found> lockAndSearch(Locks locks, List<Span> spans, boolean joined);

    void insert(String bolt, long now, List<Row> runs);

    void delete(List<Key> runs);
}
