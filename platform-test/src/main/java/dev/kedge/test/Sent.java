package dev.kedge.test;

import dev.kedge.Origin;
import dev.kedge.internal.graph.Keys;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * What a test gave a spout.
 *
 * @param record its bytes; null for a source
 * @param replay the reset that it is read again for, if any
 */
record Sent(
        Origin origin,
        @Nullable Object key,
        @Nullable Object value,
        long timestamp,
        @Nullable ConsumerRecord<byte[], byte[]> record,
        long replay) {

    Sent inReplay(long id) {
        return new Sent(origin, key, value, timestamp, record, id);
    }

    String id() {
        return origin.spout() + ':' + origin.offset();
    }

    @Nullable
    Object canonicalKey() {
        return key == null ? null : Keys.canonical(key);
    }
}
