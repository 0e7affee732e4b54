package dev.kedge.internal.simulation;

import static dev.kedge.internal.simulation.ResultsAreThoseOfAFold.require;

import dev.kedge.StateMap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Each key's map has answered, and in the end holds, what a plain one would if it had seen just the attempts that count. */
record MapHistory(World world, Node node) {

    /** @param firings the committed calls for timers that fire in place */
    void judge(List<Tally> values, List<Attempt> firings) {
        Map<Long, List<Integer>> counted = new HashMap<>();
        values.forEach(value -> value.attempts().stream()
                .filter(attempt -> !world.account.attempt(attempt).input().isDue())
                .forEach(counted.computeIfAbsent(value.key(), key -> new ArrayList<>())::add));
        firings.forEach(firing -> counted.computeIfAbsent(firing.expired.key(), key -> new ArrayList<>())
                .add(firing.number));
        Map<Long, Map<Long, String>> maps = world.database.contents.maps(node);
        Set<Long> keys = new HashSet<>(counted.keySet());
        keys.addAll(maps.keySet());
        keys.forEach(key ->
                judge("the map of " + key, counted.getOrDefault(key, List.of()), maps.getOrDefault(key, Map.of())));
    }

    private void judge(String name, List<Integer> counted, Map<Long, String> stored) {
        List<Integer> order = counted;
        if (MapScript.keepsLog(node)) {
            order = stored.containsKey(MapScript.LOG) ? Tally.attemptsIn(stored.get(MapScript.LOG)) : List.of();
            require(sorted(order).equals(sorted(counted)), "Other attempts have changed it than its value", name, node);
        }
        Model model = new Model(new TreeMap<>());
        for (int attempt : order) {
            List<String> reads = new MapScript(node, attempt).run(model);
            require(
                    reads.equals(world.account.attempt(attempt).reads),
                    "It gave a wrong answer",
                    name + " to attempt " + attempt,
                    node);
        }
        require(model.map().equals(stored), "It has the wrong entries", name, node);
    }

    private static List<Integer> sorted(List<Integer> attempts) {
        return attempts.stream().sorted().toList();
    }

    private record Model(NavigableMap<Long, String> map) implements StateMap<Long, String> {

        @Override
        public Optional<String> get(Long key) {
            return Optional.ofNullable(map.get(key));
        }

        @Override
        public void put(Long key, String value) {
            map.put(key, value);
        }

        @Override
        public void remove(Long key) {
            map.remove(key);
        }

        @Override
        public void clear() {
            map.clear();
        }

        @Override
        public Stream<Map.Entry<Long, String>> entries() {
            return entries(Long.MIN_VALUE, Long.MAX_VALUE);
        }

        @Override
        public Stream<Map.Entry<Long, String>> entries(Long from, Long to) {
            NavigableMap<Long, String> range = map.subMap(from, true, to, false);
            return Stream.iterate(range.firstEntry(), Objects::nonNull, last -> range.higherEntry(last.getKey()));
        }
    }
}
