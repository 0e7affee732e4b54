package dev.kedge.internal.state.store;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.support.SqlArrayValue;

/** Columns as array parameters, so that one statement serves a whole round. */
final class SqlArrays {

    /** H2 refuses an array of more than 65,536. */
    private static final int SLICE = 10_000;

    private SqlArrays() {}

    static <T> List<List<T>> slices(Collection<T> rows) {
        List<T> all = List.copyOf(rows);
        List<List<T>> slices = new ArrayList<>();
        for (int from = 0; from < all.size(); from += SLICE) {
            slices.add(all.subList(from, Math.min(from + SLICE, all.size())));
        }
        return slices;
    }

    /** A statement's parameters, and one more. */
    static Object[] with(Object[] first, Object last) {
        Object[] all = Arrays.copyOf(first, first.length + 1);
        all[first.length] = last;
        return all;
    }

    static SqlArrayValue ids(List<UUID> ids) {
        return ids(ids, id -> id);
    }

    static <T> SqlArrayValue ids(List<T> rows, Function<T, UUID> column) {
        return new SqlArrayValue("uuid", (Object[]) rows.stream().map(column).toArray(UUID[]::new));
    }

    static <T> SqlArrayValue longs(List<T> rows, ToLongFunction<T> column) {
        return new SqlArrayValue(
                "bigint", (Object[]) rows.stream().map(column::applyAsLong).toArray(Long[]::new));
    }

    static <T> SqlArrayValue texts(List<T> rows, Function<T, @Nullable String> column) {
        return new SqlArrayValue("varchar", (Object[]) rows.stream().map(column).toArray(String[]::new));
    }
}
