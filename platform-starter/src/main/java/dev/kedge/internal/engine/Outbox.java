package dev.kedge.internal.engine;

import java.util.Arrays;
import java.util.List;

/** The emissions of one attempt, in order. */
final class Outbox {

    private static final Emission[] NONE = {};

    private Emission[] emissions = NONE;
    private int size;

    /** The next emission, whose fields the caller sets: it may have been used before. */
    Emission append() {
        if (size == emissions.length) {
            emissions = Arrays.copyOf(emissions, Math.max(1, size * 2));
            for (int i = size; i < emissions.length; i++) {
                emissions[i] = new Emission();
            }
        }
        return emissions[size++];
    }

    int size() {
        return size;
    }

    Emission get(int index) {
        return emissions[index];
    }

    List<Emission> toList() {
        return List.of(Arrays.copyOf(emissions, size));
    }

    Emission removeLast() {
        return emissions[--size];
    }

    void clear() {
        size = 0;
    }
}
