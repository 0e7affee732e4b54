package dev.kedge.internal.engine;

import dev.kedge.Grouping;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Fields;
import dev.kedge.internal.graph.Stream;
import dev.kedge.internal.graph.Topology;
import org.jspecify.annotations.Nullable;

/** What is the same for all the tuples that one task sends along one edge. */
final class Route {
    /** A multicast tuple's index has its task in the low bits, so that its copies have different ids. */
    private static final int TASK_BITS = 8;

    final Edge edge;
    final Stream stream;
    final int sourceTask;

    /** The position of the edge among its target's inputs. */
    final int port;

    /** The field that sets the event time, if the sender is a spout. */
    final Fields.@Nullable Field timeField;

    /** Whether a value may go to several tasks. */
    final boolean multicast;

    /** What follows the parent's id in that of a tuple. */
    private final String step;

    /** The same for a first emit, with its index. */
    private final String firstStep;

    Route(Topology topology, Edge edge, int sourceTask, String generation) {
        this.edge = edge;
        this.stream = topology.streamOf(edge);
        this.sourceTask = sourceTask;
        this.port = topology.inputsOf(edge.target()).indexOf(edge);
        this.timeField = fieldOf(stream, topology.component(edge.source()).timeField());
        this.step = generation + '/' + topology.storedNameOf(edge.source()) + ':' + edge.stream() + ':';
        this.multicast = edge.grouping() == Grouping.ALL || edge.grouping() == Grouping.CUSTOM;
        this.firstStep = stepWith(0);
    }

    static Fields.@Nullable Field fieldOf(Stream stream, @Nullable String name) {
        return name == null ? null : stream.fields().find(name).orElse(null);
    }

    static int multicastIndex(int index, int task) {
        return index << TASK_BITS | task;
    }

    /** State knows tuples by this text, so its form must not change. */
    String idOf(String parentId, int index) {
        if (edge.relays() != null) {
            return parentId;
        }
        String last = index == 0 ? firstStep : stepWith(index);
        return parentId.isEmpty() ? last : parentId.concat(last);
    }

    private String stepWith(int index) {
        return multicast ? step + (index >>> TASK_BITS) + '>' + (index & ((1 << TASK_BITS) - 1)) : step + index;
    }
}
