package dev.kedge.internal.engine;

import dev.kedge.CustomGrouping;
import dev.kedge.Grouping;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Fields;
import dev.kedge.internal.graph.Keys;
import dev.kedge.internal.graph.Stream;
import dev.kedge.internal.graph.Topology;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One sending task's end of an edge: it gives each tuple its key, and chooses its tasks. Guarded by the router's lock. */
final class Link {

    /** A multicast tuple's index has its task in the low bits, so that its copies have different ids. */
    private static final int TASK_BITS = 8;

    final Edge edge;
    final Stream stream;
    final int sourceTask;

    /** The position of the edge among its target's inputs. */
    final int port;

    /** The field that sets the event time, on a spout's link. */
    final Fields.@Nullable Field timeField;

    private final List<Outlet<Envelope>> outlets;
    private final @Nullable Function<Object, Object> keyReader;
    private final @Nullable CustomGrouping custom;
    private final Grouping grouping;
    private final int tasks;
    private final boolean paired;
    private final boolean multicast;
    private final long[] sent;
    private int turn;

    Link(
            Topology topology,
            Edge edge,
            int sourceTask,
            List<Outlet<Envelope>> outlets,
            @Nullable CustomGrouping custom) {
        Component source = topology.component(edge.source());
        this.edge = edge;
        this.stream = topology.streamOf(edge);
        this.sourceTask = sourceTask;
        this.port = topology.inputsOf(edge.target()).indexOf(edge);
        this.timeField = fieldOf(stream, source.timeField());
        this.outlets = outlets;
        this.custom = custom;
        this.grouping = edge.grouping();
        this.tasks = outlets.size();
        this.paired = isPaired(topology, edge);
        this.multicast = grouping == Grouping.ALL || grouping == Grouping.CUSTOM;
        this.sent = new long[grouping == Grouping.PARTIAL_KEY ? tasks : 0];
        this.turn = sourceTask % tasks;
        Fields.Field spoutKey = fieldOf(stream, source.keyField());
        List<String> keyFields =
                edge.groupBy().isEmpty() && spoutKey != null ? List.of(spoutKey.name()) : edge.groupBy();
        this.keyReader = keyFields.isEmpty() ? null : stream.fields().keyReader(keyFields);
    }

    static Fields.@Nullable Field fieldOf(Stream stream, @Nullable String name) {
        return name == null ? null : stream.fields().find(name).orElse(null);
    }

    /** Whether each sending task feeds only the receiving task with the same number. */
    static boolean isPaired(Topology topology, Edge edge) {
        Component source = topology.component(edge.source());
        return edge.grouping() == Grouping.LOCAL_OR_SHUFFLE
                && source.kind() == Component.Kind.BOLT
                && source.parallelism() == topology.component(edge.target()).parallelism();
    }

    /** Stages an envelope for each task that gets the emission. */
    void route(Emission emission, Staging staging) {
        Object key = keyOf(emission);
        if (!multicast) {
            staging.add(emission.toEnvelope(this, key, emission.index), outlets.get(choose(key, emission.task)));
            return;
        }
        int[] chosen = custom == null
                ? IntStream.range(0, tasks).toArray()
                : custom.chooseTasks(
                        new TupleView(emission.toEnvelope(this, key, emission.index << TASK_BITS), -1), tasks);
        int position = 0;
        for (int task : Arrays.stream(chosen).distinct().toArray()) {
            Envelope copy = emission.toEnvelope(this, key, emission.index << TASK_BITS | task);
            staging.add(custom == null ? copy : new Envelope.Copy(copy, position++), outlets.get(checked(task)));
        }
    }

    private @Nullable Object keyOf(Emission emission) {
        if (grouping == Grouping.SHUFFLE || grouping == Grouping.LOCAL_OR_SHUFFLE) {
            return null;
        }
        Object key = keyReader == null ? emission.key : keyReader.apply(emission.value);
        return edge.stateful() && (key == null || grouping == Grouping.GLOBAL) ? Keys.NULL : key;
    }

    private int choose(@Nullable Object key, int directTask) {
        if (grouping == Grouping.DIRECT) {
            if (directTask == Emission.ANY_TASK) {
                throw new IllegalStateException("'%s' takes stream '%s' of '%s' with DIRECT, so emit it through toTask"
                        .formatted(edge.target(), edge.stream(), edge.source()));
            }
            return checked(directTask);
        }
        if (tasks == 1 || grouping == Grouping.GLOBAL) {
            return 0;
        }
        if (paired) {
            return sourceTask;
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

    /** State knows tuples by this text, so its form must not change. */
    String idOf(String parentId, int index) {
        if (edge.relays() != null) {
            return parentId;
        }
        String path = parentId + '/' + edge.source() + ':' + edge.stream() + ':';
        return multicast ? path + (index >>> TASK_BITS) + '>' + (index & ((1 << TASK_BITS) - 1)) : path + index;
    }

    void sweep() {
        outlets.forEach(outlet -> outlet.sweep(envelope -> !envelope.isLive()));
    }
}
