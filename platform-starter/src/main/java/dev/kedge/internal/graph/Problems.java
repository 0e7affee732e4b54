package dev.kedge.internal.graph;

import dev.kedge.InvalidTopologyException;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Collects wiring errors, so that start-up reports them all at once. */
public final class Problems {

    private final Set<String> found = new LinkedHashSet<>();
    private final Set<String> warnings = new LinkedHashSet<>();

    /** Notes a problem at a class or method. */
    public void add(String where, String problem) {
        found.add(where + ": " + problem);
    }

    /** Notes what can end in a wrong value, but does not stop start-up. */
    public void warn(String where, String warning) {
        warnings.add(where + ": " + warning);
    }

    public List<String> warnings() {
        return List.copyOf(warnings);
    }

    public void throwIfAny() {
        if (!found.isEmpty()) {
            throw new InvalidTopologyException(List.copyOf(found));
        }
    }

    /** A sentence, with a leading space, that offers the nearest name or else all of them. */
    public static String suggest(String wrong, Collection<String> names) {
        List<String> known = names.stream()
                .filter(name -> !name.startsWith(Component.INTERNAL_PREFIX))
                .distinct()
                .toList();
        return known.stream()
                .min(Comparator.comparingInt(name -> distance(wrong, name)))
                .filter(name -> distance(wrong, name) <= Math.max(2, wrong.length() / 3))
                .map(name -> " Did you mean '" + name + "'?")
                .orElseGet(() -> known.isEmpty() ? " There are none." : " Choose from " + known + ".");
    }

    /** The number of single-character edits between two names, ignoring case. */
    private static int distance(String from, String to) {
        int[] row = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 0; i < from.length(); i++) {
            int diagonal = row[0]++;
            for (int j = 0; j < to.length(); j++) {
                int replace = diagonal + (from.regionMatches(true, i, to, j, 1) ? 0 : 1);
                diagonal = row[j + 1];
                row[j + 1] = Math.min(replace, Math.min(row[j], diagonal) + 1);
            }
        }
        return row[to.length()];
    }
}
