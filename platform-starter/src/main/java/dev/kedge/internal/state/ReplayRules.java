package dev.kedge.internal.state;

import dev.kedge.NonRetryableException;
import dev.kedge.internal.engine.BranchReplay;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.graph.Topology;
import java.util.Map;
import java.util.stream.Collectors;

/** What resets mean for one bolt's tuples, in one run. Immutable. */
final class ReplayRules {
    private final String bolt;
    private final long replay;
    private final boolean onlyRepeats;
    private final Generations.Generation generation;

    /** By the start of the step of each bolt above that has been reset, what must come before it. */
    private final Map<String, String> suffixes;

    ReplayRules(Storage storage, String bolt) {
        Topology topology = storage.topology();
        Generations generations = storage.generations();
        this.bolt = bolt;
        this.replay = generations.replay();
        this.onlyRepeats = new Branch(topology, generations.bolts()).onlyRepeats(bolt);
        this.generation = storage.generationOf(bolt);
        this.suffixes = topology.namesAbove(bolt).stream()
                .filter(above ->
                        !above.equals(bolt) && storage.generationOf(above).number() > 0)
                .collect(Collectors.toMap(
                        above -> '/' + topology.storedNameOf(above) + ':',
                        above -> storage.generationOf(above).suffix()));
    }

    /** What its emits' ids have after their input's, so that the results of a replay are new tuples. */
    String suffix() {
        return generation.suffix();
    }

    /** Whether it is a result from before a reset, such as one that was left in a hop. The replay gives it anew. */
    boolean isSuperseded(Delivery tuple) {
        if (suffixes.isEmpty()) {
            return false;
        }
        String path = tuple.path();
        return suffixes.entrySet().stream().anyMatch(above -> {
            int step = path.lastIndexOf(above.getKey());
            return step >= 0
                    && !path.startsWith(
                            above.getValue(), step - above.getValue().length());
        });
    }

    /** Whether it was read again only for windows that began too early to be whole. It is not late. */
    boolean isTooEarly(Delivery tuple, RowRef lastWindow) {
        return tuple.baggage().replay() != BranchReplay.NO_ID && lastWindow.end() <= generation.closedUpTo();
    }

    /** For a tuple that has no mark. */
    void requireNew(Delivery tuple) {
        if (onlyRepeats && tuple.baggage().replay() == replay) {
            throw new NonRetryableException(
                    ("A reset below '%s' needs what it emitted for this record, but it has no mark of it:"
                                    + " the record failed there or never came there, or the mark has expired. Replay this letter if"
                                    + " the bolt has never applied the record")
                            .formatted(bolt));
        }
    }
}
