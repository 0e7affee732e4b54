package dev.kedge.internal.state;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The walks by which tuples have reached one bolt, in all the graphs that it has run in. Its JSON is a stored format.
 *
 * @param graphs how many there have been
 * @param stateful the components that were so in any of them
 */
record WalkHistory(int version, int graphs, SortedSet<String> stateful, List<Way> ways) {
    static final int VERSION = 1;
    static final WalkHistory EMPTY = new WalkHistory(VERSION, 0, new TreeSet<>(), List.of());

    /**
     * Walks that carry the same tuples.
     *
     * @param since when a graph first had one of them
     * @param graphs the numbers of those that had
     * @param guessed walks that may have carried its tuples before any graph was recorded
     */
    record Way(long since, List<Integer> graphs, List<Walk> walks, List<Walk> guessed) {
        boolean isOfTheFirstGraph() {
            return graphs.get(0) == 0;
        }

        boolean ranBeside(Way other) {
            return !Collections.disjoint(graphs, other.graphs);
        }

        private Way with(int graph, Walk walk) {
            return new Way(since, plus(graphs, graph), walks.contains(walk) ? walks : plus(walks, walk), guessed);
        }
    }

    /**
     * What leads to the bolt now.
     *
     * @param components the stored names of all in the topology
     */
    record Graph(List<Walk> walks, Set<String> stateful, Set<String> components) {}

    Optional<Way> wayOf(Walk walk) {
        return ways.stream().filter(way -> way.walks().contains(walk)).findFirst();
    }

    boolean has(Graph graph) {
        List<Way> current = graph.walks().stream()
                .flatMap(walk -> wayOf(walk).stream())
                .distinct()
                .toList();
        return current.size() == graph.walks().size()
                && stateful.containsAll(graph.stateful())
                && IntStream.range(0, graphs)
                        .anyMatch(number ->
                                current.stream().allMatch(way -> way.graphs().contains(number)));
    }

    /** @param hasOlderMarks whether the bolt has applied tuples under a graph that was not recorded */
    WalkHistory with(Graph graph, long now, boolean hasOlderMarks) {
        return apartFor(graph).extended(graph, now, hasOlderMarks);
    }

    /** Two walks that run side by side carry different tuples, whatever they were taken for. Each is new again. */
    private WalkHistory apartFor(Graph graph) {
        List<Way> kept = new ArrayList<>();
        for (Way way : ways) {
            List<Walk> gone = without(way.walks(), graph.walks());
            List<Walk> walks = way.walks().size() - gone.size() > 1 ? gone : way.walks();
            if (!walks.isEmpty()) {
                kept.add(new Way(way.since(), way.graphs(), walks, without(way.guessed(), graph.walks())));
            }
        }
        return new WalkHistory(version, graphs, stateful, kept);
    }

    private static List<Walk> without(List<Walk> some, List<Walk> others) {
        return some.stream().filter(walk -> !others.contains(walk)).toList();
    }

    private WalkHistory extended(Graph graph, long now, boolean hasOlderMarks) {
        SortedSet<String> everStateful = new TreeSet<>(stateful);
        everStateful.addAll(graph.stateful());
        Succession succession = new Succession(this, graph, everStateful);
        List<Way> next = new ArrayList<>(ways);
        for (Walk walk : graph.walks()) {
            Optional<Way> way = wayOf(walk).or(() -> succession.continuedBy(walk));
            if (way.isPresent()) {
                int place = ways.indexOf(way.get());
                next.set(place, next.get(place).with(graphs, walk));
            } else {
                next.add(
                        new Way(now, List.of(graphs), List.of(walk), hasOlderMarks ? guesses(walk, graph) : List.of()));
            }
        }
        return new WalkHistory(VERSION, graphs + 1, everStateful, next);
    }

    private static List<Walk> guesses(Walk walk, Graph graph) {
        return walk.shortened(graph.stateful()::contains)
                .filter(shorter -> graph.walks().stream()
                        .filter(other -> !other.equals(walk))
                        .noneMatch(other -> other.equals(shorter)
                                || other.shortened(graph.stateful()::contains).anyMatch(shorter::equals)))
                .toList();
    }

    private static <T> List<T> plus(List<T> some, T more) {
        return Stream.concat(some.stream(), Stream.of(more)).toList();
    }

    /** Pairs the walks that are new with the ways that are gone, where each is the other's only best match. */
    private record Succession(WalkHistory history, Graph graph, Set<String> stateful) {
        Optional<Way> continuedBy(Walk walk) {
            List<Way> gone = history.ways().stream()
                    .filter(way -> Collections.disjoint(way.walks(), graph.walks()))
                    .toList();
            List<Walk> added = graph.walks().stream()
                    .filter(each -> history.wayOf(each).isEmpty())
                    .toList();
            return onlyBest(gone, way -> likeness(walk, way))
                    .filter(way -> onlyBest(added, each -> likeness(each, way)).equals(Optional.of(walk)));
        }

        private int likeness(Walk walk, Way way) {
            return way.walks().stream()
                    .filter(earlier -> earlier.first().equals(walk.first()) || isRenamed(earlier, walk))
                    .mapToInt(earlier -> walk.likeness(earlier, stateful::contains))
                    .reduce(-1, Math::max);
        }

        private boolean isRenamed(Walk earlier, Walk walk) {
            return !graph.components().contains(earlier.first())
                    && history.ways().stream()
                            .flatMap(way -> way.walks().stream())
                            .noneMatch(known -> known.components().contains(walk.first()));
        }

        private static <T> Optional<T> onlyBest(Collection<T> candidates, ToIntFunction<T> score) {
            int best = candidates.stream().mapToInt(score).reduce(0, Math::max);
            List<T> found = candidates.stream()
                    .filter(each -> score.applyAsInt(each) == best)
                    .toList();
            return found.size() == 1 ? Optional.of(found.get(0)) : Optional.empty();
        }
    }
}
