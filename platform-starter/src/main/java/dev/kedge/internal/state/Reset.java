package dev.kedge.internal.state;

import dev.kedge.internal.spi.Rewinds;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An application's last reset, as it is stored. Any replica may take it to its next phase.
 *
 * @param id when it was ordered, and greater than the last one's
 * @param changedAt when its phase began
 * @param bolts stored names, upstream first
 * @param branch as {@link Branch#members} in the replica that it was ordered in
 * @param ranges empty until the spouts have stopped. They have the spouts' stored names
 * @param generations those that every run must use
 */
record Reset(
        int version,
        long id,
        long since,
        List<String> bolts,
        List<String> branch,
        Phase phase,
        long changedAt,
        List<Rewinds.Range> ranges,
        Generations generations,
        @Nullable String reason) {
    static final int VERSION = 1;

    enum Phase {
        /** The spouts above the bolts finish their open records and leave their groups, and the hops empty. */
        STOPPING,
        /** The groups' offsets are moved back. From here on there is no way back. */
        REWINDING,
        /** The replicas restart their topologies with the new generations, and the old ones are retired. */
        SWITCHING,
        /** The spouts read again, and the old generations' rows are deleted. */
        REPLAYING,
        DONE,
        ABANDONED;

        boolean holdsSpouts() {
            return compareTo(REPLAYING) < 0;
        }

        boolean isOver() {
            return compareTo(REPLAYING) > 0;
        }
    }

    Reset at(Phase next, long now) {
        return new Reset(version, id, since, bolts, branch, next, now, ranges, generations, reason);
    }

    Reset with(List<Rewinds.Range> planned) {
        return new Reset(version, id, since, bolts, branch, phase, changedAt, planned, generations, reason);
    }

    Reset with(Generations next) {
        return new Reset(version, id, since, bolts, branch, phase, changedAt, ranges, next, reason);
    }

    Reset abandoned(String because, long now) {
        return new Reset(version, id, since, bolts, branch, Phase.ABANDONED, now, ranges, generations, because);
    }

    long records() {
        return ranges.stream().mapToLong(Rewinds.Range::size).sum();
    }
}
