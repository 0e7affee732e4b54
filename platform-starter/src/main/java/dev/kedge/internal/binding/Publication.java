package dev.kedge.internal.binding;

import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import org.jspecify.annotations.Nullable;

/**
 * One {@code @Publish}.
 *
 * @param edge from the published stream to the topic's sink
 * @param producerFactory a bean's name; null for the default
 * @param keyField null for the tuple's key
 */
public record Publication(
        Edge edge,
        String topic,
        @Nullable String producerFactory,
        @Nullable String keyField,
        @Nullable Class<?> serializer,
        boolean exactlyOnce,
        boolean idHeader) {

    /** Each cluster has its own sink, so that an outage of one does not hold up the other's topic of that name. */
    static String sinkOf(String topic, @Nullable String producerFactory) {
        return new Destination(topic, producerFactory).sink();
    }

    public Destination destination() {
        return new Destination(topic, producerFactory);
    }

    /** What a sink writes to. */
    public record Destination(String topic, @Nullable String producerFactory) {

        private static final String PREFIX = Component.INTERNAL_PREFIX + "publish-";

        /** An outbox is stored under the name of its sink. */
        public static Destination ofSink(String sink) {
            String[] parts = sink.substring(PREFIX.length()).split("@", 2);
            return new Destination(parts[0], parts.length == 1 ? null : parts[1]);
        }

        public String name() {
            return topic + (producerFactory == null ? "" : "@" + producerFactory);
        }

        public String sink() {
            return PREFIX + name();
        }
    }
}
