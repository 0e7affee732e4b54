package dev.kedge.internal.engine;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A spout task's open trees, with constant-time add and remove. Its thread writes; any thread may look, inexactly. */
final class OpenTrees {

    private volatile @Nullable Tree[] slots = new Tree[16];
    private int[] free = IntStream.range(0, 16).toArray();
    private int size;

    int size() {
        return size;
    }

    void add(Tree tree) {
        if (size == free.length) {
            slots = Arrays.copyOf(slots, size * 2);
            free = IntStream.range(0, size * 2).toArray();
        }
        tree.moveTo(free[size++]);
        slots[tree.slot()] = tree;
    }

    boolean contains(Tree tree) {
        return slots[tree.slot()] == tree;
    }

    void replace(Tree tree, Tree successor) {
        successor.moveTo(tree.slot());
        slots[tree.slot()] = successor;
    }

    void remove(Tree tree) {
        slots[tree.slot()] = null;
        free[--size] = tree.slot();
    }

    List<Tree> snapshot() {
        List<Tree> open = new ArrayList<>();
        for (Tree tree : slots) {
            if (tree != null) {
                open.add(tree);
            }
        }
        return open;
    }
}
