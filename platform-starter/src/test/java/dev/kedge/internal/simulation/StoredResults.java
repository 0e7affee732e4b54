package dev.kedge.internal.simulation;

import dev.kedge.internal.state.TimeScale;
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

    /** The closed values, and those still in the store. */
    final List<Tally> all;

    /** For the name of each input, the attempts that applied it, and the values that each went into. */
    private final Map<String, Map<Integer, List<Tally>>> applied = new HashMap<>();

    StoredResults(World world, Node node, Map<String, Fold.Flow> expected, List<Tally> closed) {
        this.world = world;
        this.node = node;
        this.closed = closed;
        this.all = new ArrayList<>(closed);
        all.addAll(world.database.contents.tallies(node));
        for (Tally tally : all) {
            for (int attempt : tally.attempts()) {
                if (inputOf(attempt).isDue()) {
                    continue;
                }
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
        boolean promised = flow.disorder() <= node.lateness();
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
                judgeWindows(world.account.attempt(attempt), tallies, promised);
            } else {
                require(tallies.size() == 1, "It is in two values", name);
            }
            if (node.has(Node.Trait.TIMERS)) {
                judgeTimers(name, attempt, tallies.get(0), promised);
            }
        });
        return attempts.keySet();
    }

    /** A straggler may have missed those of its windows that had closed. One that is movable may be in later ones. */
    private void judgeWindows(Attempt attempt, List<Tally> panes, boolean promised) {
        String name = attempt.input().token().name();
        long time = attempt.input().tuple.eventTimeMillis();
        List<Bounds> found = panes.stream()
                .map(pane -> new Bounds(pane.start(), pane.due()))
                .sorted(Comparator.comparingLong(Bounds::start).reversed())
                .toList();
        boolean movable = !promised && attempt.input().isMovable();
        List<Bounds> own = windowsOf(movable ? Math.max(time, found.get(0).start()) : time);
        require(
                found.size() <= own.size() && found.equals(own.subList(0, found.size())),
                "It is in the wrong windows",
                name);
        if (found.size() < own.size()) {
            require(!promised, "It missed a window though it came in time", name);
            require(own.get(found.size()).end() <= attempt.watermark, "It missed a window that was open", name);
        }
    }

    private record Bounds(long start, long end) {}

    /** Those that hold a time, latest first. */
    private List<Bounds> windowsOf(long time) {
        Windows windows = node.windows();
        TimeScale scale = windows.scale();
        List<Bounds> all = new ArrayList<>();
        long tick = scale.tickOf(time);
        for (tick -= Math.floorMod(tick, windows.slide());
                scale.startOf(tick + windows.size()) > time;
                tick -= windows.slide()) {
            all.add(new Bounds(scale.startOf(tick), scale.startOf(tick + windows.size())));
        }
        return all;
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
            boolean before =
                    Objects.equals(fired.key(), value.key()) && world.database.contents.wasCreatedBefore(fired, value);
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
