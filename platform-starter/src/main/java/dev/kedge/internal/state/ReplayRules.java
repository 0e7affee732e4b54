package dev.kedge.internal.state;

import dev.kedge.NonRetryableException;
import dev.kedge.internal.engine.BranchReplay;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.graph.Topology;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** What resets mean for one bolt's tuples, in one run. Thread-safe. */
final class ReplayRules {
    private final Storage storage;
    private final String bolt;
    private final long replay;
    private final boolean onlyRepeats;
    private final Generations.Generation generation;

    /** By the start of the step of each bolt above that has been reset, what must come before it. */
    private final Map<String, String> suffixes;

    /** The starts of the steps of the joins and sessions above that a reset has cut. */
    private final List<String> cutSteps;

    ReplayRules(Storage storage, String bolt) {
        Topology topology = storage.topology();
        Generations generations = storage.generations();
        this.storage = storage;
        this.bolt = bolt;
        this.replay = generations.replay();
        this.onlyRepeats = new Branch(topology, generations.bolts()).onlyRepeats(bolt);
        this.generation = storage.generationOf(bolt);
        this.cutSteps = topology.namesAbove(bolt).stream()
                .filter(above ->
                        !above.equals(bolt) && storage.generationOf(above).inputsFrom() != null)
                .map(above -> '/' + topology.storedNameOf(above) + ':')
                .toList();
        this.suffixes = topology.namesAbove(bolt).stream()
                .filter(above ->
                        !above.equals(bolt) && storage.generationOf(above).number() > 0)
                .collect(Collectors.toMap(
                        above -> '/' + topology.storedNameOf(above) + ':',
                        above -> storage.generationOf(above).suffix()));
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

    /** Whether a replay has brought it, or the window, join or timer that it is from, only for windows that cannot be whole. */
    boolean isTooEarly(Delivery tuple, long lastEnd) {
        return lastEnd <= generation.closedUpTo()
                && (tuple.baggage().replay() != BranchReplay.NO_ID
                        || cutSteps.stream().anyMatch(step -> tuple.path().contains(step))
                        || (!suffixes.isEmpty()
                                && tuple.origins().stream().allMatch(origin -> origin.topic() == null)));
    }

    /** For a tuple that has no mark. A hop's letter still names the replay when it comes back after the reset. */
    void requireNew(Delivery tuple) {
        if (onlyRepeats && tuple.baggage().replay() == replay && storage.keepsMarks()) {
            throw new NonRetryableException(
                    ("A reset below '%s' needs what it emitted for this record, but it has no mark of it:"
                                    + " the record failed there or never came there, or the mark has expired. Replay this letter if"
                                    + " the bolt has never applied the record, once the reset is done")
                            .formatted(bolt));
        }
    }
}
