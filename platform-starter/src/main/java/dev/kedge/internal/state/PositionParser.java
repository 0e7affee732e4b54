package dev.kedge.internal.state;

import dev.kedge.internal.state.store.MarkId;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Splits the ids of tuples that descend from one Kafka record. Whether an id splits depends on its text alone, and the
 * parts give that text again; both are part of the stored format. Not thread-safe: it reuses the last id's parts.
 */
final class PositionParser {

    private static final Pattern LOG = Pattern.compile("[A-Za-z0-9._-]{1,249}:\\d{1,10}");
    private static final int MOST_DIGITS = 18;

    private String log = "-:0";
    private String route = "";

    /** Where the number that was last read ends. */
    private int end;

    /** Null unless the id is {@code <topic>:<partition>:<offset>:<timestamp>} and then any ASCII. */
    MarkId.@Nullable Position parse(String id) {
        if (!(id.startsWith(log) && isAt(id, log.length(), ':'))) {
            String other = id.substring(0, Math.max(0, id.indexOf(':', id.indexOf(':') + 1)));
            if (!LOG.matcher(other).matches()) {
                return null;
            }
            log = other;
        }
        long offset = number(id, log.length() + 1);
        if (offset < 0 || !isAt(id, end, ':')) {
            return null;
        }
        boolean negative = isAt(id, end + 1, '-');
        long time = number(id, end + (negative ? 2 : 1));
        if (time < (negative ? 1 : 0)) {
            return null;
        }
        if (id.length() - end != route.length() || !id.startsWith(route, end)) {
            String other = id.substring(end);
            if (other.chars().anyMatch(unit -> unit > Byte.MAX_VALUE)) {
                return null;
            }
            route = other;
        }
        return new MarkId.Position(log, offset, negative ? -time : time, route);
    }

    /** The id of the tuple's mark among the rows of that name. */
    MarkId markOf(String storedName, String tupleId) {
        MarkId position = parse(tupleId);
        return position == null ? MarkId.ofTuple(storedName, tupleId) : position;
    }

    /** Negative unless the digits there are those that {@link Long#toString} would give. */
    private long number(String id, int from) {
        long number = 0;
        for (end = from; end < id.length() && id.charAt(end) >= '0' && id.charAt(end) <= '9'; end++) {
            number = 10 * number + id.charAt(end) - '0';
        }
        int digits = end - from;
        return digits == 0 || digits > MOST_DIGITS || (digits > 1 && id.charAt(from) == '0') ? -1 : number;
    }

    private static boolean isAt(String id, int index, char expected) {
        return index < id.length() && id.charAt(index) == expected;
    }
}
