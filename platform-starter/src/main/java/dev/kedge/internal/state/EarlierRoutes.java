package dev.kedge.internal.state;

import dev.kedge.NonRetryableException;
import dev.kedge.internal.state.WalkHistory.Way;
import dev.kedge.internal.state.store.Mark;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ConcurrentLruCache;

/** What a tuple was called in the other graphs of one {@link WalkHistory}, and what a mark from those means. Thread-safe. */
final class EarlierRoutes {
    private static final int CACHED_ROUTES = 1_024;

    private final WalkHistory history;
    private final boolean unchanged;
    private final ConcurrentLruCache<String, Optional<Kin>> byRoute =
            new ConcurrentLruCache<>(CACHED_ROUTES, this::kin);

    EarlierRoutes(WalkHistory history) {
        this.history = history;
        this.unchanged = history.ways().stream()
                .allMatch(way -> way.isOfTheFirstGraph()
                        && way.walks().size() + way.guessed().size() == 1);
    }

    /** Null if no other graph concerns the tuple. */
    @Nullable
    Kin of(String id) {
        int first = id.indexOf('/');
        return unchanged || first < 0 ? null : byRoute.get(id.substring(first)).orElse(null);
    }

    /** The walks that carry the same tuples as the one that this id ends with; none if that is unknown. */
    List<Walk> walksLike(String id) {
        return known(id)
                .flatMap(route -> history.wayOf(route.walk()))
                .map(Way::walks)
                .orElse(List.of());
    }

    private Optional<Kin> kin(String text) {
        return known(text).map(Kin::new).filter(kin -> !kin.known.isEmpty() || !kin.guessed.isEmpty());
    }

    /** The longest end of the text that has a known walk. */
    private Optional<TupleRoute> known(String text) {
        TupleRoute all = TupleRoute.endOf(text);
        return Stream.iterate(all.steps().size(), count -> count > 0, count -> count - 1)
                .map(all::last)
                .filter(route -> history.wayOf(route.walk()).isPresent())
                .findFirst();
    }

    /** One route, and those that its tuples' records may have been applied under. */
    final class Kin {
        private final TupleRoute route;
        private final int length;
        private final Way way;
        private final List<String> known = new ArrayList<>();
        private final List<String> guessed;

        private Kin(TupleRoute route) {
            Walk walk = route.walk();
            this.route = route;
            this.length = route.text().length();
            this.way = history.wayOf(walk).orElseThrow();
            this.guessed =
                    way.guessed().stream().map(each -> route.along(each).text()).toList();
            for (Way other : history.ways()) {
                if (other.equals(way) || !way.ranBeside(other) || !way.isOfTheFirstGraph()) {
                    other.walks().stream()
                            .filter(each -> !each.equals(walk))
                            .filter(each -> other.equals(way) || each.first().equals(walk.first()))
                            .forEach(each -> known.add(route.along(each).text()));
                }
            }
        }

        /**
         * The ids to look for.
         *
         * @param timestamp its record's, or the least long. No record that is newer than the history needs a guess
         */
        List<String> idsOf(String id, long timestamp) {
            String root = id.substring(0, id.length() - length);
            return Stream.concat(known.stream(), timestamp <= way.since() ? guessed.stream() : Stream.empty())
                    .map(other -> root + other)
                    .toList();
        }

        /**
         * Whether a mark of the tuple's record under another route is the tuple's own.
         *
         * @throws NonRetryableException if the record was applied under a graph that cannot be mapped to the tuple's
         */
        boolean isMarkedBy(String idOrRoute, Mark mark, String bolt) {
            String otherRoute = idOrRoute.substring(Math.max(0, idOrRoute.indexOf('/')));
            TupleRoute other = known(otherRoute)
                    .filter(found -> found.walk().first().equals(route.walk().first())
                            || way.walks().contains(found.walk()))
                    .orElseGet(() -> TupleRoute.endOf(otherRoute));
            Walk walk = other.walk();
            if (walk.equals(route.walk())) {
                return false;
            }
            if (way.walks().contains(walk) || way.guessed().contains(walk)) {
                if (route.isSplitBeyond(walk) || other.isSplitBeyond(route.walk())) {
                    throw refusal(bolt, walk, "a step that only one of the two has emits several tuples for it");
                }
                return route.along(walk).equals(other);
            }
            Way theirs = history.wayOf(walk).orElse(null);
            if (theirs != null
                    && (!way.ranBeside(theirs) || (!way.isOfTheFirstGraph() && mark.writtenAt() < way.since()))) {
                throw refusal(bolt, walk, "the two differ in more than stateless bolts");
            }
            return false;
        }

        private NonRetryableException refusal(String bolt, Walk earlier, String reason) {
            return new NonRetryableException(
                    ("'%s' has applied this record under another graph, where it came by %s. Now it"
                                    + " comes by %s, and %s, so it might count twice. Replay it with the release that had that"
                                    + " graph, discard it, or reset and replay the bolt")
                            .formatted(bolt, earlier.steps(), route.walk().steps(), reason));
        }
    }
}
