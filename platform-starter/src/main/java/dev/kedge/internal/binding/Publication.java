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
        return Component.INTERNAL_PREFIX + "publish-" + topic + (producerFactory == null ? "" : "@" + producerFactory);
    }
}
