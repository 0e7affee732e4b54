package dev.kedge.internal.simulation;

import dev.kedge.StateMap;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What one attempt does with its key's map. It depends only on the attempt's number, so it can be done again on a model. */
record MapScript(Node node, int attempt) {

    /** The entry that lists the attempts, in a map whose bolt has no one value that gives their order. */
    static final long LOG = -1;

    private static final int KEYS = 120;

    static boolean keepsLog(Node node) {
        return node.has(Node.Trait.MAP_ONLY) || node.has(Node.Trait.TIMERS);
    }

    /** Returns what the map answered. */
    List<String> run(StateMap<Long, String> map) {
        Dice dice = new Dice(31L * node.name().hashCode() + attempt);
        String log = keepsLog(node) ? map.get(LOG).orElse("") : null;
        List<String> reads = new ArrayList<>();
        for (int steps = dice.pick(0, 1, 2, 4); steps > 0; steps--) {
            step(map, dice, attempt + "." + steps, reads);
        }
        if (log != null) {
            map.put(LOG, Tally.append(log, attempt));
        }
        return reads;
    }

    private void step(StateMap<Long, String> map, Dice dice, String value, List<String> reads) {
        long key = dice.below(dice.pick(4, KEYS));
        long end = key + dice.pick(3, 30, KEYS);
        switch (dice.below(12)) {
            case 0, 1, 2 -> map.put(key, value + node.padding());
            case 3 -> map.remove(key);
            case 4, 5 -> reads.add(map.get(key).map(String::stripTrailing).orElse("none"));
            case 6 -> map.entries(key, end).forEach(entry -> reads.add(textOf(entry)));
            case 7 -> map.entries().limit(dice.pick(1, 1_000)).forEach(entry -> reads.add(textOf(entry)));
            case 8, 9 -> {
                for (long each = key; each < Math.min(end, KEYS); each++) {
                    map.put(each, value);
                }
            }
            case 10 ->
                map.entries(key, end).forEach(entry -> {
                    reads.add(textOf(entry));
                    map.remove(entry.getKey());
                    // The stream must see a change ahead of it.
                    map.remove(entry.getKey() + 2);
                });
            default -> {
                if (dice.chance(0.5)) {
                    map.clear();
                } else {
                    map.entries().forEach(entry -> map.remove(entry.getKey()));
                }
            }
        }
    }

    private static String textOf(Map.Entry<Long, String> entry) {
        return entry.getKey() + "=" + entry.getValue().stripTrailing();
    }
}
