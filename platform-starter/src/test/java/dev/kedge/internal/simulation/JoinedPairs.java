package dev.kedge.internal.simulation;

import static dev.kedge.internal.simulation.Guarantee.check;

import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.engine.TupleIds;
import dev.kedge.internal.state.IntervalJoin;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * The results of one interval join are those that its tuples' keys and times give: each pair once, with the later time and
 * an id from both ids, and in an outer join each tuple that has no partner.
 */
final class JoinedPairs {

    private static final String MARK = "join ";

    private final World world;
    private final Node node;
    private final IntervalJoin join;

    /** By their tuples' ids. */
    private final Map<String, Visit> arrived = new LinkedHashMap<>();

    private final Set<String> late = new HashSet<>();

    /** By their ids. Each is taken out when it is judged. */
    private final Map<String, Report> reports = new HashMap<>();

    /** The times of the results that the watermark has yet to reach, likewise. */
    private Map<String, Long> waiting;

    private record Report(String name, long time, int attempt) {}

    /** A tuple that was not seen to be late. */
    private record Kept(String id, Visit visit, Fold.Flow flow, boolean promised) {

        /** One that is unanchored may be lost, before or after it is joined. */
        boolean isSure() {
            return flow.least() == flow.most();
        }

        /** Otherwise it counts as having some time no earlier than its own. */
        boolean hasItsTime() {
            return promised || !visit.isMovable();
        }
    }

    JoinedPairs(World world, Node node) {
        this.world = world;
        this.node = node;
        this.join = (IntervalJoin) node.time();
    }

    /** Either may be null. */
    static String nameOf(Node join, Token left, Token right) {
        return MARK + join.name() + '(' + (left == null ? "" : left.name()) + ", " + (right == null ? "" : right.name())
                + ')';
    }

    /** Whether a tuple descends from a join's result, with no window or timer between. */
    static boolean isResult(String name) {
        return name.startsWith(MARK);
    }

    void called(Visit visit) {
        if (!visit.isDue()) {
            arrived.putIfAbsent(TupleIds.logical(visit.tuple.path()), visit);
        }
    }

    void late(Delivery tuple) {
        String path = TupleIds.logical(tuple.path());
        String id = path.substring(0, path.lastIndexOf('/'));
        late.add(id);
        String stream = join.sides().get(sideOf(arrived.get(id))).lateStream();
        check(tuple.sourceStream().equals(stream), "It is on the other input's late stream", id);
    }

    void reported(Delivery tuple) {
        Token token = (Token) tuple.payload();
        Report report = new Report(token.name(), tuple.eventTimeMillis(), token.attempt());
        Report first = reports.putIfAbsent(tuple.path(), report);
        check(first == null || first.equals(report), "Two results have one id", List.of(report, String.valueOf(first)));
    }

    /** Sends the results on in the fold. */
    void judge(Map<String, Fold.Flow> expected, Fold fold) {
        waiting = new HashMap<>();
        world.database.contents.panes(node).forEach(pane -> waiting.put(idOfReport(pane.id()), pane.due() - 1));
        List<List<Kept>> sides = kept(expected);
        Set<String> matched = new HashSet<>();
        Set<String> mayBeMatched = new HashSet<>();
        for (Kept left : sides.get(0)) {
            for (Kept right : sides.get(1)) {
                boolean timed = left.hasItsTime() && right.hasItsTime();
                long apart = Math.abs(left.flow().time() - right.flow().time());
                if (Objects.equals(left.flow().key(), right.flow().key()) && (!timed || apart <= join.within())) {
                    long later = Math.max(left.flow().time(), right.flow().time());
                    boolean sure = left.isSure() && right.isSure();
                    if (judge(left, right, later, timed && sure, fold)) {
                        matched.addAll(List.of(left.id(), right.id()));
                    } else if (!sure) {
                        mayBeMatched.addAll(List.of(left.id(), right.id()));
                    }
                }
            }
        }
        for (int side = 0; side < 2; side++) {
            for (Kept alone : join.sides().get(side).outer() ? sides.get(side) : List.<Kept>of()) {
                if (!matched.contains(alone.id())) {
                    boolean needed = alone.isSure() && !mayBeMatched.contains(alone.id());
                    judge(
                            side == 0 ? alone : null,
                            side == 0 ? null : alone,
                            alone.flow().time() + join.within(),
                            needed,
                            fold);
                }
            }
        }
        require(reports.isEmpty() && waiting.isEmpty(), "No tuples give these results", reports + " " + waiting);
    }

    private List<List<Kept>> kept(Map<String, Fold.Flow> expected) {
        List<List<Kept>> sides = List.of(new ArrayList<>(), new ArrayList<>());
        Map<String, Integer> copies = new HashMap<>();
        arrived.forEach((id, visit) -> {
            String name = visit.token().name();
            Fold.Flow flow = expected.get(name);
            require(flow != null, "It came from nowhere", name);
            require(visit.tuple.eventTimeMillis() == flow.time(), "It has the wrong event time", name);
            copies.merge(name, 1, Integer::sum);
            boolean promised = flow.disorder() <= join.lateness();
            if (late.contains(id)) {
                require(!promised, "It was late though it came in time", name);
                require(!visit.isMovable(), "The result of a timer or a join was late", name);
            } else {
                sides.get(sideOf(visit)).add(new Kept(id, visit, flow, promised));
            }
        });
        for (Fold.Flow flow : expected.values()) {
            int count = copies.getOrDefault(flow.name(), 0);
            require(count >= flow.least(), "It was lost", flow.name());
            require(count <= flow.most(), "It came under several ids", flow.name());
        }
        return sides;
    }

    /** Says whether there is such a result. */
    private boolean judge(Kept left, Kept right, long time, boolean needed, Fold fold) {
        List<Kept> tuples = Stream.of(left, right).filter(Objects::nonNull).toList();
        String name = nameOf(
                node,
                left == null ? null : left.visit().token(),
                right == null ? null : right.visit().token());
        String id = idOfReport(world.database.contents.pairId(
                node, left == null ? null : left.id(), right == null ? null : right.id()));
        Report report = reports.remove(id);
        Long dated = waiting.remove(id);
        if (report != null) {
            require(dated == null, "It was sent, and also waits", name);
            require(report.name().equals(name), "It has the id of another pair", report.name());
            dated = report.time();
        }
        require(dated != null || !needed, "It has no result", name);
        boolean timed = tuples.stream().allMatch(Kept::hasItsTime);
        require(dated == null || (timed ? dated == time : dated >= time), "It has the wrong time", name);
        boolean sure = tuples.stream().allMatch(Kept::isSure);
        if (report != null || !sure) {
            long disorder = tuples.stream().allMatch(Kept::promised) ? 0 : Fold.UNPROMISED;
            fold.emitFor(node, new Fold.Flow(name, tuples.get(0).flow().key(), time, sure ? 1 : 0, 1, disorder));
        }
        return dated != null;
    }

    private String idOfReport(UUID pair) {
        String bolt = world.layout.declared.storedNameOf(node.name());
        return bolt + '@' + pair + '/' + bolt + ':' + RandomTopology.REPORTS + ":0";
    }

    private int sideOf(Visit visit) {
        return visit.tuple.sourceComponent().equals(join.sides().get(0).source()) ? 0 : 1;
    }

    private void require(boolean holds, String otherwise, String name) {
        ResultsAreThoseOfAFold.require(holds, otherwise, name, node);
    }
}
