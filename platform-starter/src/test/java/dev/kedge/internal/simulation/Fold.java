package dev.kedge.internal.simulation;

import dev.kedge.internal.engine.Progress;
import dev.kedge.internal.graph.Edge;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** What each bolt must receive, worked out from the input and the {@link Script} with no engine and no faults. */
final class Fold {

    /** The disorder of a tuple that nothing keeps from being late. */
    static final long UNPROMISED = Long.MAX_VALUE;

    private final World world;
    private final Set<String> deadLettered;
    private final Map<String, Map<String, Flow>> arrivals = new HashMap<>();

    /**
     * The tuples of one name on one edge.
     *
     * @param least how many must arrive, which is none for a tuple that is unanchored
     * @param most how many may take effect
     * @param disorder the lateness that a window needs to be sure of them
     */
    record Flow(String name, Long key, long time, int least, int most, long disorder) {

        Flow plus(Flow more) {
            return new Flow(name, key, time, least + more.least, most + more.most, Math.max(disorder, more.disorder));
        }

        Flow atMost(int count) {
            return new Flow(name, key, time, Math.min(least, count), Math.min(most, count), disorder);
        }
    }

    /** @param deadLettered the names of the roots that were dead-lettered, and so came out of turn */
    Fold(World world, Set<String> deadLettered) {
        this.world = world;
        this.deadLettered = deadLettered;
        for (Topic topic : world.broker.inputs()) {
            topic.sources().forEach(partition -> read(topic, partition));
        }
    }

    /**
     * A record is in order if it is no older than its partition's time. That is the newest earlier event time, or the
     * record's timestamp if that is less; and the fastest clock, if the partition may have been idle.
     */
    private void read(Topic topic, Topic.Partition partition) {
        int skew = world.settings.clockSkew();
        long partitionTime = 0;
        long quietSince = World.START.toEpochMilli();
        for (SourceRecord record : partition.records) {
            long time = record.token.time();
            if (record.writtenAt - quietSince >= world.settings.idleTimeout().toMillis() - 1) {
                partitionTime = Math.max(partitionTime, record.writtenAt + skew);
            }
            long disorder = topic.isBroadcast() ? UNPROMISED : Math.max(0, partitionTime - time);
            Flow flow = new Flow(record.token.name(), null, time, 1, 1, disorder);
            if (topic.spout.style() == Node.Style.EMITTER) {
                send(topic.spout, 0, flow);
            } else {
                emitFor(topic.spout, flow);
            }
            partitionTime = Math.max(partitionTime, Math.min(time, record.timestamp));
            if (!record.undated && time <= record.writtenAt - skew + Progress.CLOCK_SKEW_MILLIS) {
                quietSince = record.writtenAt;
            }
        }
    }

    /** By name. Complete once every bolt upstream has sent all that it has. */
    Map<String, Flow> arrivalsAt(Node node) {
        return arrivals.computeIfAbsent(node.name(), name -> new LinkedHashMap<>());
    }

    /** Sends what the node emits for these tuples. */
    void emitFor(Node node, Flow input) {
        for (Script.Emit emit : world.script.emitsOf(node, input.name())) {
            boolean anchored = emit.anchoring() != Script.Anchoring.NONE;
            send(
                    node,
                    emit.stream(),
                    new Flow(
                            emit.name(),
                            input.key(),
                            input.time(),
                            anchored ? input.least() : 0,
                            input.most(),
                            anchored ? disorderOf(input) : UNPROMISED));
        }
    }

    void send(Node sender, int stream, Flow flow) {
        Token token = Token.named(flow.name(), flow.time(), -1);
        Long inherited = sender.has(Node.Trait.KEYED) ? Long.valueOf(token.key()) : flow.key();
        String streamName = world.layout
                .declared
                .component(sender.name())
                .streams()
                .get(stream)
                .name();
        for (Edge edge : world.layout.declared.edges()) {
            Node target = world.layout.node(edge.target());
            if (edge.source().equals(sender.name()) && edge.stream().equals(streamName)) {
                int copies = world.layout.copiesOn(edge);
                Flow arrival = new Flow(
                        flow.name(),
                        keyOn(edge, token, inherited),
                        flow.time(),
                        flow.least() * copies,
                        flow.most() * copies,
                        disorderOf(flow));
                arrivalsAt(target).merge(flow.name(), arrival, Flow::plus);
            }
        }
    }

    private long disorderOf(Flow flow) {
        return deadLettered.contains(flow.name()) ? UNPROMISED : flow.disorder();
    }

    private static Long keyOn(Edge edge, Token token, Long inherited) {
        return switch (edge.grouping()) {
            case FIELDS, PARTIAL_KEY -> Long.valueOf(token.group());
            case SHUFFLE, LOCAL_OR_SHUFFLE -> null;
            case GLOBAL -> edge.stateful() ? null : inherited;
            default -> inherited;
        };
    }
}
