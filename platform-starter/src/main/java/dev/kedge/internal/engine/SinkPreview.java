package dev.kedge.internal.engine;

import dev.kedge.internal.graph.Edge;
import java.util.List;

/** Shows what a call has emitted as a sink will get it, before it is sent. */
public final class SinkPreview {

    private SinkPreview() {}

    /**
     * The tuples, with the ids and keys that they will have. They are only to be looked at.
     *
     * @param edge from the call's bolt to a sink, which inherits the key and makes no copies
     */
    public static List<Delivery> of(Call call, Edge edge) {
        Delivery.Owner owner = call.input().owner;
        TaskEnvironment task = owner.task();
        BranchReplay replay = task.run().replay();
        Route route = new Route(
                task.topology(), edge, task.task(), replay.generations().getOrDefault(task.component(), ""));
        int stream = task.definition().indexOf(edge.stream());
        return call.emissions().stream()
                .filter(emission -> emission.stream() == stream
                        && (emission.replay() == BranchReplay.NO_ID || !replay.skips(emission.replay(), edge)))
                .map(emission -> new Delivery(
                        owner, call.port(), emission.toEnvelope(route, emission.key(), emission.index()), 0))
                .toList();
    }
}
