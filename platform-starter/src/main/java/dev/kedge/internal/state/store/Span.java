package dev.kedge.internal.state.store;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.UUID;

/** Positions in one block of a log, in order. No {@link MarkRun} crosses a block, which bounds the search for one. */
record Span(List<MarkId.Position> positions) {

    /** Part of the stored format. */
    private static final long BLOCK = 4096;

    /** The spans of those of the ids that are positions, in order. */
    static List<Span> of(Collection<MarkId> ids) {
        List<MarkId.Position> sorted = new ArrayList<>(ids.size());
        for (MarkId id : ids) {
            if (id instanceof MarkId.Position position) {
                sorted.add(position);
            }
        }
        sorted.sort(null);
        List<Span> spans = new ArrayList<>();
        int from = 0;
        for (int to = 1; to <= sorted.size(); to++) {
            if (to == sorted.size() || !shareBlock(sorted.get(from), sorted.get(to))) {
                spans.add(new Span(sorted.subList(from, to)));
                from = to;
            }
        }
        return spans;
    }

    static boolean shareBlock(MarkId.Position one, MarkId.Position other) {
        return one.offset() / BLOCK == other.offset() / BLOCK && one.log().equals(other.log());
    }

    String log() {
        return positions.get(0).log();
    }

    long first() {
        return positions.get(0).offset();
    }

    long last() {
        return positions.get(positions.size() - 1).offset();
    }

    /** The last offset of its block. */
    long blockEnd() {
        return blockEndOf(first());
    }

    static long blockEndOf(long offset) {
        return offset / BLOCK * BLOCK + BLOCK - 1;
    }

    /** What the table of runs calls its log. */
    UUID logId(String bolt) {
        return logId(bolt, log());
    }

    static UUID logId(String bolt, String log) {
        return RowDigest.of("log", bolt, log);
    }
}
