package dev.kedge.internal.simulation;

import static dev.kedge.internal.simulation.ResultsAreThoseOfAFold.require;

import dev.kedge.internal.state.Sessions;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A key's sessions are those that its tuples' times give: each is [first, last + gap), has no pause of a whole gap, and
 * overlaps no other. A tuple that may have been moved to the watermark is only known to be no earlier than its own time.
 */
record SessionBounds(World world, Node node, Map<String, Fold.Flow> expected) {

    void judge(List<Tally> sessions) {
        Map<Long, Long> lastEnds = new HashMap<>();
        sessions.stream().sorted(Comparator.comparingLong(Tally::start)).forEach(session -> {
            Long lastEnd = lastEnds.put(session.key(), session.due());
            require(lastEnd == null || lastEnd <= session.start(), "It overlaps another", session.toString(), node);
            require(hasItsBounds(session), "It has the wrong bounds", session.toString(), node);
        });
    }

    private boolean hasItsBounds(Tally session) {
        long gap = ((Sessions) node.time()).gap();
        List<Visit> members = session.attempts().stream()
                .map(attempt -> world.account.attempt(attempt).input())
                .sorted(Comparator.comparingLong(SessionBounds::timeOf))
                .toList();
        if (members.stream().anyMatch(this::mayHaveMoved)) {
            return members.stream()
                    .allMatch(member -> timeOf(member) + gap <= session.due()
                            && (mayHaveMoved(member) || timeOf(member) >= session.start()));
        }
        long end = timeOf(members.get(0)) + gap;
        for (Visit member : members) {
            if (timeOf(member) >= end) {
                return false;
            }
            end = timeOf(member) + gap;
        }
        return session.start() == timeOf(members.get(0)) && session.due() == end;
    }

    private boolean mayHaveMoved(Visit member) {
        return expected.get(member.token().name()).disorder() > node.lateness() && member.isMovable();
    }

    private static long timeOf(Visit member) {
        return member.tuple.eventTimeMillis();
    }
}
