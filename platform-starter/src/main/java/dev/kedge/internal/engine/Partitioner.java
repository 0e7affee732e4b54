package dev.kedge.internal.engine;

import dev.kedge.CustomGrouping;
import dev.kedge.Grouping;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Fields;
import dev.kedge.internal.graph.Keys;
import dev.kedge.internal.graph.Topology;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One sending task's end of an edge: it gives each tuple its key, and chooses its tasks. Guarded by the router's lock. */
final class Partitioner {
    private final Route route;
    private final Edge edge;
    private final List<SendBuffer<Envelope>> buffers;
    private final @Nullable Function<Object, Object> keyReader;
    private final @Nullable CustomGrouping custom;
    private final Grouping grouping;
    private final int tasks;
    private final boolean paired;
    private final long[] sent;
    private int turn;

    Partitioner(
            Topology topology,
            Edge edge,
            int sourceTask,
            String generation,
            List<SendBuffer<Envelope>> buffers,
            @Nullable CustomGrouping custom) {
        this.route = new Route(topology, edge, sourceTask, generation);
        this.edge = edge;
        this.buffers = buffers;
        this.custom = custom;
        this.grouping = edge.grouping();
        this.tasks = buffers.size();
        this.paired = isPaired(topology, edge);
        this.sent = new long[grouping == Grouping.PARTIAL_KEY ? tasks : 0];
        this.turn = sourceTask % tasks;
        Fields.Field spoutKey =
                Route.fieldOf(route.stream, topology.component(edge.source()).keyField());
        List<String> keyFields =
                edge.groupBy().isEmpty() && spoutKey != null ? List.of(spoutKey.name()) : edge.groupBy();
        this.keyReader = keyFields.isEmpty() ? null : route.stream.fields().keyReader(keyFields);
    }

    Edge edge() {
        return edge;
    }

    /** Whether each sending task feeds only the receiving task with the same number. */
    static boolean isPaired(Topology topology, Edge edge) {
        Component source = topology.component(edge.source());
        return edge.grouping() == Grouping.LOCAL_OR_SHUFFLE
                && source.kind() == Component.Kind.BOLT
                && source.parallelism() == topology.component(edge.target()).parallelism();
    }

    /** Gives the receiver an envelope and a buffer for each task that gets the emission. */
    void route(Emission emission, BiConsumer<Envelope, SendBuffer<Envelope>> receiver) {
        Object key = keyOf(emission);
        if (!route.multicast) {
            receiver.accept(
                    emission.toEnvelope(route, key, emission.index()),
                    buffers.get(choose(key, emission.options().task())));
            return;
        }
        int[] chosen = custom == null
                ? IntStream.range(0, tasks).toArray()
                : custom.chooseTasks(new TupleView(copyFor(0, emission, key), -1), tasks);
        int position = 0;
        for (int task : Arrays.stream(chosen).distinct().toArray()) {
            Envelope copy = copyFor(task, emission, key);
            receiver.accept(custom == null ? copy : new Envelope.Copy(copy, position++), buffers.get(checked(task)));
        }
    }

    private Envelope copyFor(int task, Emission emission, @Nullable Object key) {
        return emission.toEnvelope(route, key, Route.multicastIndex(emission.index(), task));
    }

    private @Nullable Object keyOf(Emission emission) {
        if (grouping == Grouping.SHUFFLE || grouping == Grouping.LOCAL_OR_SHUFFLE) {
            return null;
        }
        Object key = keyReader == null ? emission.key() : keyReader.apply(emission.value());
        return edge.stateful() && (key == null || grouping == Grouping.GLOBAL) ? Keys.NULL : key;
    }

    private int choose(@Nullable Object key, int directTask) {
        if (grouping == Grouping.DIRECT) {
            if (directTask == EmitOptions.ANY_TASK) {
                throw new IllegalStateException("'%s' takes stream '%s' of '%s' with DIRECT, so emit it through toTask"
                        .formatted(edge.target(), edge.stream(), edge.source()));
            }
            return checked(directTask);
        }
        if (tasks == 1 || grouping == Grouping.GLOBAL) {
            return 0;
        }
        if (paired) {
            return route.sourceTask;
        }
        if (key == null) {
            int task = turn;
            turn = task + 1 == tasks ? 0 : task + 1;
            return task;
        }
        int hash = Keys.hash(key);
        int first = Keys.place(hash, tasks);
        if (grouping != Grouping.PARTIAL_KEY) {
            return first;
        }
        int second = (first + 1 + Keys.place(Keys.spread(hash), tasks - 1)) % tasks;
        int task = sent[second] < sent[first] ? second : first;
        sent[task]++;
        return task;
    }

    private int checked(int task) {
        if (task < 0 || task >= tasks) {
            throw new IllegalArgumentException("'%s' sent a tuple to task %d of '%s', whose tasks are 0 to %d"
                    .formatted(edge.source(), task, edge.target(), tasks - 1));
        }
        return task;
    }
}
