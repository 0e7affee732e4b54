package dev.kedge.internal.simulation;

import static dev.kedge.internal.simulation.Guarantee.check;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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

    /** What one bolt was seen to do. */
    private static final class Seen {
        final Map<String, Integer> successes = new LinkedHashMap<>();
        final Map<String, Result> results = new LinkedHashMap<>();
        final Set<String> late = new HashSet<>();
        final List<String> ticks = new ArrayList<>();

        /** For the name of each input, the attempts whose emits were sent. */
        final Map<String, Set<Integer>> senders = new LinkedHashMap<>();
    }

    /** A closed pane or an expired value. */
    private record Result(Tally tally, long eventTime) {}

    ResultsAreThoseOfAFold(World world) {
        this.world = world;
    }

    private Seen at(Node node) {
        return seen.computeIfAbsent(node.name(), name -> new Seen());
    }

    @Override
    public void called(Visit visit) {
        if (visit.isDue()) {
            Result result = new Result(Tally.of(visit.tuple.payload()), visit.tuple.eventTimeMillis());
            Result first = at(visit.node).results.putIfAbsent(visit.token().name(), result);
            if (first != null && !first.equals(result)) {
                check(false, "A result has changed", visit + " from " + first + " to " + result);
            }
        }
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
                .computeIfAbsent(inputOf(token.attempt()).token().name(), name -> new TreeSet<>())
                .add(token.attempt());
    }

    @Override
    public void late(Node bolt, Token token) {
        at(bolt).late.add(token.name());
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
        did.results.forEach((name, result) -> {
            require(did.senders.getOrDefault(name, Set.of()).size() <= 1, "It was closed twice", name, node);
            long due = result.tally().due();
            require(
                    result.eventTime() == (node.has(Node.Trait.TIMERS) ? due : due - 1),
                    "It has the wrong time",
                    name,
                    node);
            // A straggler may set a timer behind the watermark, where nothing downstream has waited for it.
            List<Integer> attempts = result.tally().attempts();
            String setter = inputOf(attempts.get(attempts.size() - 1)).token().name();
            boolean behind = node.has(Node.Trait.TIMERS) && expected.get(setter).disorder() > 0;
            fold.emitFor(
                    node,
                    new Fold.Flow(name, result.tally().key(), result.eventTime(), 1, 1, behind ? Fold.UNPROMISED : 0));
        });
        did.ticks.forEach(name -> fold.send(node, 0, new Fold.Flow(name, null, 0, 0, 1, Fold.UNPROMISED)));
    }

    private Visit inputOf(int attempt) {
        return world.account.attempt(attempt).input();
    }

    static void require(boolean holds, String otherwise, String name, Node node) {
        if (!holds) {
            check(false, otherwise, name + " at " + node.name());
        }
    }
}
