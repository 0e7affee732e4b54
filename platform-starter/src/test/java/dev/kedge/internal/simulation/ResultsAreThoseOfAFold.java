package dev.kedge.internal.simulation;

import static dev.kedge.internal.simulation.Guarantee.check;

import dev.kedge.internal.engine.Delivery;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/**
 * G2 and G10 to G12: in the end every bolt has had what the {@link Fold} says, and every value, window and timer holds
 * each of its tuples once. Bolts are judged upstream first. Where the guarantees leave a choice, such as whether a
 * straggler is late, the fold goes on from the choice that was made.
 */
final class ResultsAreThoseOfAFold implements Guarantee {

    private final World world;
    private final Map<String, Seen> seen = new HashMap<>();
    private final Set<String> deadLettered = new HashSet<>();
    private final Map<String, JoinedPairs> joins = new HashMap<>();

    /** What one bolt was seen to do. */
    private static final class Seen {
        final Map<String, Integer> successes = new LinkedHashMap<>();
        final Map<String, Result> results = new LinkedHashMap<>();
        final Set<String> late = new HashSet<>();
        final List<String> ticks = new ArrayList<>();

        /** For the name of each input, the attempts whose emits were sent. */
        final Map<String, Set<Integer>> senders = new LinkedHashMap<>();
    }

    /**
     * A closed pane or an expired value.
     *
     * @param firing the attempt that was given it, if its timer fired in place
     */
    private record Result(Tally tally, long eventTime, Attempt firing) {}

    ResultsAreThoseOfAFold(World world) {
        this.world = world;
    }

    private Seen at(Node node) {
        return seen.computeIfAbsent(node.name(), name -> new Seen());
    }

    @Override
    public void called(Visit visit) {
        if (visit.node.has(Node.Trait.INTERVAL_JOIN)) {
            pairsOf(visit.node).called(visit);
        } else if (visit.isDue() && !visit.node.has(Node.Trait.REARMS)) {
            Tally tally = Tally.of(visit.tuple.payload());
            note(visit.node, visit.token().name(), new Result(tally, visit.tuple.eventTimeMillis(), null));
        }
    }

    @Override
    public void reported(Node bolt, Delivery report) {
        if (bolt.has(Node.Trait.INTERVAL_JOIN)) {
            pairsOf(bolt).reported(report);
        } else {
            Attempt firing = world.account.attempt(((Token) report.payload()).attempt());
            note(bolt, firing.subject, new Result(firing.expired, report.eventTimeMillis(), firing));
        }
    }

    private void note(Node bolt, String name, Result result) {
        Result first = at(bolt).results.putIfAbsent(name, result);
        if (first != null && !first.equals(result)) {
            check(false, "A result has changed", name + " from " + first + " to " + result);
        }
    }

    private JoinedPairs pairsOf(Node join) {
        return joins.computeIfAbsent(join.name(), name -> new JoinedPairs(world, join));
    }

    @Override
    public void succeeded(Visit visit) {
        if (!visit.isDue()) {
            at(visit.node).successes.merge(visit.token().name(), 1, Integer::sum);
        }
    }

    @Override
    public void sentAfterCommit(Node sender, Token token) {
        at(sender)
                .senders
                .computeIfAbsent(world.account.attempt(token.attempt()).subject, name -> new TreeSet<>())
                .add(token.attempt());
    }

    @Override
    public void late(Node bolt, Delivery tuple) {
        String name = ((Token) tuple.payload()).name();
        at(bolt).late.add(name);
        if (!bolt.has(Node.Trait.MIXED_INPUTS)) {
            long time = tuple.eventTimeMillis();
            require(time < world.database.watermark(bolt), "It was late ahead of the watermark", name, bolt);
            require(!JoinedPairs.isResult(name), "A join's result was late", name, bolt);
        }
        if (bolt.has(Node.Trait.INTERVAL_JOIN)) {
            pairsOf(bolt).late(tuple);
        }
    }

    @Override
    public void ticked(Node bolt, Token token) {
        at(bolt).ticks.add(token.name());
    }

    @Override
    public void deadLettering(Root root) {
        deadLettered.add(root.sending.token.name());
    }

    @Override
    public void settled() {
        Fold fold = new Fold(world, deadLettered);
        for (Node node : world.layout.declaredNodes) {
            if (!node.isSpout()) {
                judge(node, fold);
            }
        }
    }

    private void judge(Node node, Fold fold) {
        Seen did = at(node);
        Map<String, Fold.Flow> expected = fold.arrivalsAt(node);
        did.successes.keySet().forEach(name -> require(expected.containsKey(name), "It came from nowhere", name, node));
        if (node.has(Node.Trait.OUTBOX)) {
            world.published.judge(node, expected);
        }
        if (node.has(Node.Trait.INTERVAL_JOIN)) {
            pairsOf(node).judge(expected, fold);
            emitTicks(node, fold);
            return;
        }
        StoredResults stored = node.has(Node.Trait.STATE)
                ? new StoredResults(
                        world,
                        node,
                        expected,
                        did.results.values().stream().map(Result::tally).toList())
                : null;
        for (Fold.Flow arrived : expected.values()) {
            Fold.Flow flow = node.has(Node.Trait.BUSINESS_KEY) ? arrived.atMost(1) : arrived;
            require(did.successes.getOrDefault(flow.name(), 0) >= flow.least(), "It was lost", flow.name(), node);
            Set<Integer> senders = did.senders.getOrDefault(flow.name(), Set.of());
            if (stored != null) {
                Set<Integer> applied = stored.judge(flow, did.late.contains(flow.name()));
                require(
                        applied.containsAll(senders),
                        "It has emits from an attempt that is not in the state",
                        flow.name(),
                        node);
                flow = flow.atMost(applied.size());
            }
            require(senders.size() <= flow.most(), "It has emits from too many attempts", flow.name(), node);
            if (node.style() != Node.Style.SINK && !node.slides() && flow.most() > 0) {
                fold.emitFor(node, flow);
            }
        }
        List<Attempt> firings = did.results.values().stream()
                .map(Result::firing)
                .filter(Objects::nonNull)
                .toList();
        if (node.has(Node.Trait.SESSIONS)) {
            new SessionBounds(world, node, expected).judge(stored.all);
        }
        if (node.has(Node.Trait.REARMS)) {
            new TimersSetAgain(world, node).judge(stored.all, firings);
        }
        if (node.has(Node.Trait.MAP)) {
            new MapHistory(world, node).judge(stored.all, firings);
        }
        did.results.forEach((name, result) -> {
            require(did.senders.getOrDefault(name, Set.of()).size() <= 1, "It was closed twice", name, node);
            long due = result.tally().due();
            require(
                    result.eventTime() == (node.has(Node.Trait.TIMERS) ? due : due - 1),
                    "It has the wrong time",
                    name,
                    node);
            boolean behind = node.has(Node.Trait.TIMERS) && mayBeBehind(node, result.tally(), expected);
            fold.emitFor(
                    node,
                    new Fold.Flow(name, result.tally().key(), result.eventTime(), 1, 1, behind ? Fold.UNPROMISED : 0));
        });
        emitTicks(node, fold);
    }

    private void emitTicks(Node node, Fold fold) {
        at(node).ticks.forEach(name -> fold.send(node, 0, new Fold.Flow(name, null, 0, 0, 1, Fold.UNPROMISED)));
    }

    /**
     * A straggler may set a timer behind the watermark, where nothing downstream has waited for it. So may the call for
     * such a timer, or for one that was dead-lettered.
     */
    private boolean mayBeBehind(Node node, Tally expired, Map<String, Fold.Flow> expected) {
        if (deadLettered.contains(StatefulMethods.nameOfFiring(node, expired.key(), expired.due()))) {
            return true;
        }
        Attempt setter = world.account.attempt(expired.last());
        return setter.expired == null
                ? expected.get(setter.subject).disorder() > 0
                : mayBeBehind(node, setter.expired, expected);
    }

    static void require(boolean holds, String otherwise, String name, Node node) {
        if (!holds) {
            check(false, otherwise, name + " at " + node.name());
        }
    }
}
