package dev.kedge.internal.state.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kedge.NonRetryableException;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcOperations;
import org.springframework.jdbc.core.RowCallbackHandler;

/**
 * Runs statements of MySQL or MariaDB that repeat one part for each row, in as few as fit. A driver's batch would take a
 * round trip for each row, unless the application's URL said otherwise.
 */
record MultiRowSql(JdbcOperations jdbc) {

    /** The least {@code max_allowed_packet}. Only a statement of one row is larger. */
    static final int LEAST_PACKET = 1 << 20;

    /** From 1,000, MariaDB turns a list into a join. */
    private static final int MOST_ROWS = 999;

    /** The server tries each on every row that it finds. */
    private static final int MOST_CONDITIONS = 100;

    /** Room for a statement's own text and its leading parameters, and for what a driver adds. */
    private static final int OVERHEAD = 4096;

    /** The longest number, or what surrounds a text or bytes. */
    private static final int PARAMETER_BYTES = 20;

    /** @param leading the parameters of the head */
    record Shape(String head, List<Object> leading, String item, String separator, String tail, int mostRows) {

        static Shape list(String head, String item, String tail) {
            return new Shape(head, List.of(), item, ",", tail, MOST_ROWS);
        }

        /** The rows whose column has one of the values. The head ends with that column. */
        static Shape in(String head, List<Object> leading, String tail) {
            return new Shape(head + " in (", leading, "?", ",", ")" + tail, MOST_ROWS);
        }

        /** The rows that match any of the items. */
        static Shape anyOf(String head, String item, String tail) {
            return new Shape(head, List.of(), "(" + item + ")", " or ", tail, MOST_CONDITIONS);
        }
    }

    private record Slice(String sql, List<@Nullable Object> parameters) {

        void bind(PreparedStatement statement) throws SQLException {
            int index = 0;
            for (Object parameter : parameters) {
                index++;
                if (parameter == null) {
                    statement.setNull(index, Types.VARBINARY);
                } else if (parameter instanceof byte[] bytes) {
                    statement.setBytes(index, bytes);
                } else if (parameter instanceof String text) {
                    statement.setString(index, text);
                } else {
                    statement.setLong(index, ((Number) parameter).longValue());
                }
            }
        }
    }

    /**
     * Returns the sum of the statements' counts.
     *
     * @param rows the parameters of each item: whole numbers, texts, bytes or nulls
     * @throws NonRetryableException if a row is too large for the server, which would break the connection every time
     */
    int update(Shape shape, List<@Nullable Object[]> rows) {
        int count = 0;
        for (Slice slice : slices(shape, rows)) {
            count += jdbc.update(slice.sql(), slice::bind);
        }
        return count;
    }

    void query(Shape shape, List<@Nullable Object[]> rows, RowCallbackHandler each) {
        for (Slice slice : slices(shape, rows)) {
            jdbc.query(slice.sql(), slice::bind, each);
        }
    }

    private List<Slice> slices(Shape shape, List<@Nullable Object[]> rows) {
        List<Slice> slices = new ArrayList<>();
        int from = 0;
        long bytes = OVERHEAD;
        for (int to = 0; to < rows.size(); to++) {
            long more = shape.item().length() + shape.separator().length() + bytesOf(rows.get(to));
            if (OVERHEAD + more > LEAST_PACKET) {
                requireRoom(OVERHEAD + more);
            }
            if (to > from && (to - from == shape.mostRows() || bytes + more > LEAST_PACKET)) {
                slices.add(slice(shape, rows.subList(from, to)));
                from = to;
                bytes = OVERHEAD;
            }
            bytes += more;
        }
        if (from < rows.size()) {
            slices.add(slice(shape, rows.subList(from, rows.size())));
        }
        return slices;
    }

    private static Slice slice(Shape shape, List<@Nullable Object[]> rows) {
        List<@Nullable Object> parameters = new ArrayList<>(shape.leading());
        rows.forEach(row -> parameters.addAll(Arrays.asList(row)));
        // The connection's character set may be one that would turn other characters into question marks.
        parameters.replaceAll(each -> each instanceof String text && !isAscii(text) ? text.getBytes(UTF_8) : each);
        String items = String.join(shape.separator(), Collections.nCopies(rows.size(), shape.item()));
        return new Slice(shape.head() + items + shape.tail(), parameters);
    }

    /** Asked each time, so that raising the limit needs no restart. */
    private void requireRoom(long bytes) {
        long limit = Objects.requireNonNull(jdbc.queryForObject("select @@max_allowed_packet", Long.class));
        if (bytes > limit) {
            throw new NonRetryableException("Storing this takes a statement of up to " + bytes
                    + " bytes, and the database has max_allowed_packet=" + limit + ". Raise that, or store less");
        }
    }

    /** At most, as the text of a statement. A driver may write bytes in hexadecimal. */
    private static long bytesOf(@Nullable Object[] row) {
        long bytes = (long) PARAMETER_BYTES * row.length;
        for (Object parameter : row) {
            if (parameter instanceof byte[] binary) {
                bytes += 2L * binary.length;
            } else if (parameter instanceof String text) {
                bytes += isAscii(text) ? text.length() + escapesIn(text) : 2L * text.getBytes(UTF_8).length;
            }
        }
        return bytes;
    }

    private static boolean isAscii(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) > 0x7f) {
                return false;
            }
        }
        return true;
    }

    private static long escapesIn(String text) {
        long escapes = 0;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c < ' ' || c == '"' || c == '\'' || c == '\\') {
                escapes++;
            }
        }
        return escapes;
    }
}
