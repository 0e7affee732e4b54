package dev.kedge.internal.engine;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A set whose members remember their slots, so that none is hashed. One thread writes; any may look, inexactly. */
final class Slots<T> {

    private volatile @Nullable Object[] slots = new Object[16];
    private int[] free = IntStream.range(0, 16).toArray();
    private int size;

    int size() {
        return size;
    }

    /** Returns its slot. */
    int add(T member) {
        if (size == free.length) {
            slots = Arrays.copyOf(slots, size * 2);
            free = IntStream.range(0, size * 2).toArray();
        }
        int slot = free[size++];
        slots[slot] = member;
        return slot;
    }

    boolean holds(int slot, T member) {
        return slots[slot] == member;
    }

    void replace(int slot, T successor) {
        slots[slot] = successor;
    }

    void remove(int slot) {
        slots[slot] = null;
        free[--size] = slot;
    }

    @SuppressWarnings("unchecked") // Only members are put there.
    List<T> snapshot() {
        List<T> members = new ArrayList<>();
        for (Object member : slots) {
            if (member != null) {
                members.add((T) member);
            }
        }
        return members;
    }
}
