package dev.kedge.internal.state.store;

/** A table of marks, which has the columns {@code bolt}, {@code retention} and {@code written_at} and an index on them. */
interface MarkTable {

    String name();

    /** Deletes rows that were written before a time, and says how many. It leaves those that are locked. */
    int purge(String bolt, long retention, long before, int limit, Dialect dialect);

    /** It, in a {@code from} clause that reads it by that index. */
    default String byAge(Dialect dialect) {
        return dialect.through(name(), name() + "_age");
    }
}
