package dev.kedge.internal.simulation;

import dev.kedge.Origin;
import dev.kedge.internal.state.Windows;
import dev.kedge.internal.state.store.StateRow;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/** All the values of one stateful bolt, closed or still in the store, to be held against the {@link Fold}. */
final class StoredResults {

    private final World world;
    private final Node node;
    private final List<Tally> closed;

    /** For the name of each input, the attempts that applied it, and the values that each went into. */
    private final Map<String, Map<Integer, List<Tally>>> applied = new HashMap<>();

    StoredResults(World world, Node node, Map<String, Fold.Flow> expected, List<Tally> closed) {
        this.world = world;
        this.node = node;
        this.closed = closed;
        List<Tally> all = new ArrayList<>(closed);
        all.addAll(world.database.tallies(node));
        for (Tally tally : all) {
            for (int attempt : tally.attempts()) {
                String name = inputOf(attempt).token().name();
                require(expected.containsKey(name), "It came from nowhere", name);
                applied.computeIfAbsent(name, each -> new TreeMap<>())
                        .computeIfAbsent(attempt, each -> new ArrayList<>())
                        .add(tally);
            }
        }
    }

    /** Returns the attempts that applied the tuples of this name. */
    Set<Integer> judge(Fold.Flow flow, boolean late) {
        String name = flow.name();
        Map<Integer, List<Tally>> attempts = applied.getOrDefault(name, Map.of());
        boolean promised =
                flow.disorder() <= (node.windows() == null ? 0 : node.windows().lateness());
        if (attempts.size() > flow.most()) {
            require(false, "It was applied twice", name + " in " + namesBeside(attempts));
        }
        require(!late || !promised, "It was late though it came in time", name);
        require(
                !late || world.layout.timerSpouts.stream().noneMatch(name::startsWith),
                "A timer's result was late",
                name);
        require(!late || attempts.size() < flow.most(), "It was both counted and late", name);
        require(late || attempts.size() >= flow.least(), "It was never applied", name);
        attempts.forEach((attempt, tallies) -> {
            long time = inputOf(attempt).tuple.eventTimeMillis();
            require(node.has(Node.Trait.MIXED_INPUTS) || time == flow.time(), "It has the wrong event time", name);
            require(
                    tallies.stream().allMatch(tally -> Objects.equals(tally.key(), flow.key())),
                    "It is under the wrong key",
                    name);
            if (node.has(Node.Trait.WINDOWS)) {
                judgeWindows(inputOf(attempt), tallies, promised);
            } else {
                require(tallies.size() == 1, "It is in two values", name);
            }
            if (node.has(Node.Trait.TIMERS)) {
                judgeTimers(name, attempt, tallies.get(0), promised);
            }
        });
        return attempts.keySet();
    }

    /** A straggler may have missed the first of its windows, or, if it descends from a timer, all of them. */
    private void judgeWindows(Visit visit, List<Tally> panes, boolean promised) {
        String name = visit.token().name();
        long time = visit.tuple.eventTimeMillis();
        Windows windows = node.windows();
        long lastEnd = Math.floorDiv(time, windows.slide()) * windows.slide() + windows.size();
        List<Long> ends =
                panes.stream().map(Tally::due).sorted(Comparator.reverseOrder()).toList();
        if (!promised
                && visit.tuple.origins().stream().map(Origin::spout).anyMatch(world.layout.timerSpouts::contains)) {
            lastEnd = Math.max(lastEnd, ends.get(0));
        }
        for (int i = 0; i < ends.size(); i++) {
            require(
                    ends.get(i) == lastEnd - i * windows.slide() && ends.get(i) > time,
                    "It is in the wrong windows",
                    name);
        }
        require(
                !promised || ends.size() == windows.size() / windows.slide(),
                "It missed a window though it came in time",
                name);
    }

    /** A value's last tuple sets its timer, and no timer overtakes a tuple that came in time. */
    private void judgeTimers(String name, int attempt, Tally value, boolean promised) {
        long time = inputOf(attempt).tuple.eventTimeMillis();
        boolean last = value.attempts().get(value.attempts().size() - 1) == attempt;
        require(
                !last || value.due() == StateRow.NEVER || value.due() == time + Node.TIMER_MILLIS,
                "Its timer has the wrong time",
                name);
        for (Tally fired : closed) {
            boolean before = Objects.equals(fired.key(), value.key()) && world.database.wasCreatedBefore(fired, value);
            require(!promised || !before || fired.due() <= time, "A timer overtook it", name);
        }
    }

    private List<List<String>> namesBeside(Map<Integer, List<Tally>> attempts) {
        return attempts.values().stream()
                .flatMap(List::stream)
                .distinct()
                .map(tally -> tally.attempts().stream()
                        .map(each -> inputOf(each).token().name())
                        .toList())
                .toList();
    }

    private Visit inputOf(int attempt) {
        return world.account.attempt(attempt).input();
    }

    private void require(boolean holds, String otherwise, String name) {
        ResultsAreThoseOfAFold.require(holds, otherwise, name, node);
    }
}
