package dev.kedge.internal.kafka.hop;

import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Stream;
import java.util.List;

/**
 * All the edges that cross replicas into one bolt. They share a topic, so that the inputs of a join meet in one replica
 * and a sender's streams stay in order.
 *
 * @param storedName the bolt's
 * @param topic also the name of its consumer group
 * @param edges as declared
 * @param streams what each edge carries
 */
public record Hop(String bolt, String storedName, String topic, List<Edge> edges, List<Stream> streams) {

    private static final String SPOUT = Component.INTERNAL_PREFIX + "hop.";
    private static final String SINK = Component.INTERNAL_PREFIX + "to.";

    /** Into a bolt that has always had this name. */
    Hop(String bolt, String topic, List<Edge> edges, List<Stream> streams) {
        this(bolt, bolt, topic, edges, streams);
    }

    /** No name of the application's starts with '__', so this tells {@code shop}'s hops from {@code shop.eu}'s. */
    static String topicPrefix(String topology) {
        return topology + '.' + SPOUT;
    }

    /** The component that writes the topic. */
    public String sink() {
        return SINK + bolt;
    }

    /** The component that reads it. */
    public String spout() {
        return SPOUT + bolt;
    }

    String storedSink() {
        return SINK + storedName;
    }

    String storedSpout() {
        return SPOUT + storedName;
    }
}
