package dev.kedge.internal.state;

import dev.kedge.Origin;
import dev.kedge.internal.state.store.Mark;
import dev.kedge.internal.state.store.MarkId;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a tuple is known by in the store.
 *
 * @param mark the id of its mark, which stands for the tuple or for its business key
 * @param keyed whether the mark stands for a business key
 * @param tuple a digest of its id, which tells it from another tuple with the same business key; or {@link #UNSTABLE}
 * @param formerMark the id of its mark in the first release, which differs past a {@code CUSTOM} edge
 * @param formerTuple the digest in the first release
 * @param earlier null unless the graph has changed
 * @param broadcast null unless a broadcast spout read one of its records
 */
record Identity(
        MarkId mark,
        boolean keyed,
        long tuple,
        MarkId formerMark,
        long formerTuple,
        @Nullable Earlier earlier,
        @Nullable Broadcast broadcast) {
    /** Stands for every tuple whose id does not survive a replay. */
    static final long UNSTABLE = 0;

    /**
     * What a tuple of a broadcast spout is also known by.
     *
     * @param record null if it descends from the records of other spouts too
     * @param lastingMark the id of the mark that takes over from one that will expire
     */
    record Broadcast(@Nullable Origin record, MarkId lastingMark) {}

    /**
     * What the tuple's record may have been applied as under other graphs.
     *
     * @param marks by the ids of those tuples; empty for a business key
     * @param tuples the digests of those ids, for a business key
     */
    record Earlier(EarlierRoutes.Kin kin, Map<String, MarkId> marks, List<Long> tuples) {}

    void addMarksTo(List<MarkId> marks) {
        marks.add(mark);
        if (!formerMark.equals(mark)) {
            marks.add(formerMark);
        }
        if (earlier != null) {
            marks.addAll(earlier.marks().values());
            if (mark instanceof MarkId.Position position) {
                marks.add(position.anyRoute());
            }
        }
        if (broadcast != null) {
            marks.add(broadcast.lastingMark());
        }
    }

    /** Whether the mark was certainly written for this tuple. */
    boolean wrote(Mark applied) {
        return !keyed
                || (tuple != UNSTABLE
                        && (applied.tuple() == tuple
                                || applied.tuple() == formerTuple
                                || (earlier != null && earlier.tuples().contains(applied.tuple()))));
    }

    /** Whether the ids cannot tell, since this tuple or the one that wrote the mark gets a new id in each replay. */
    boolean mayHaveWritten(Mark applied) {
        return keyed && (tuple == UNSTABLE || applied.tuple() == UNSTABLE);
    }
}
