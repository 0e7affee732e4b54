package dev.kedge.internal.simulation;

import java.util.ArrayList;
import java.util.List;

/** What each handler emits. It depends only on the name of the input, so a replay and the {@link Fold} agree on it. */
record Script(long seed) {

    enum Anchoring {
        NONE,
        /** To its input, by name. */
        INPUT,
        /** To all the inputs at hand. */
        ALL
    }

    record Emit(String name, int stream, Anchoring anchoring) {}

    /** About one for each input, in all the ways that there are. */
    List<Emit> emitsOf(Node node, String input) {
        Dice dice = new Dice(seed * 31 + ((long) node.name().hashCode() << 32) + input.hashCode());
        List<Emit> emits = new ArrayList<>(2);
        for (int count = dice.pick(0, 1, 1, 1, 1, 2); emits.size() < count; ) {
            String name = input + '/' + node.name() + '.' + emits.size();
            emits.add(new Emit(name, node.isSpout() || dice.chance(0.85) ? 0 : 1, anchoring(node, dice)));
        }
        return emits;
    }

    private static Anchoring anchoring(Node node, Dice dice) {
        // In a batch, an emitter that is not told otherwise descends from every input.
        if (node.batchSize() > 0 && !node.has(Node.Trait.JOINS)) {
            return Anchoring.INPUT;
        }
        if (node.style() != Node.Style.JOIN && dice.chance(0.07)) {
            return Anchoring.NONE;
        }
        return dice.chance(0.2) ? Anchoring.INPUT : Anchoring.ALL;
    }
}
