package dev.kedge.internal.state.store;

import java.util.UUID;

/** Names a mark among those of one bolt. */
public sealed interface MarkId {

    /** Its id in a table that has a row for each mark. */
    UUID rowId(String bolt);

    static Digest ofTuple(String bolt, String tupleId) {
        return new Digest(RowDigest.of("tuple", bolt, tupleId));
    }

    /** A mark that is always kept in a row of its own. */
    record Digest(UUID id) implements MarkId {

        @Override
        public UUID rowId(String bolt) {
            return id;
        }
    }

    /**
     * The mark of the tuple whose id is {@code <log>:<offset>:<timestamp><route>}.
     *
     * @param log {@code <topic>:<partition>}
     * @param route the steps from the record to the tuple, in ASCII
     */
    record Position(String log, long offset, long timestamp, String route) implements MarkId, Comparable<Position> {
        /** It sorts before any that starts with a step. */
        private static final String ANY_ROUTE = "\0";

        /** An id that finds all the marks of its record that are in runs, under their own ids. */
        public Position anyRoute() {
            return new Position(log, offset, timestamp, ANY_ROUTE);
        }

        boolean isAnyRoute() {
            return route.equals(ANY_ROUTE);
        }

        boolean isOfRecord(Position other) {
            return offset == other.offset && timestamp == other.timestamp;
        }

        @Override
        public UUID rowId(String bolt) {
            return ofTuple(bolt, log + ':' + offset + ':' + timestamp + route).id();
        }

        @Override
        public int compareTo(Position other) {
            int order = log.equals(other.log) ? Long.compare(offset, other.offset) : log.compareTo(other.log);
            order = order != 0 ? order : Long.compare(timestamp, other.timestamp);
            return order != 0 ? order : route.compareTo(other.route);
        }
    }
}
