package dev.kedge.internal.kafka.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kedge.Origin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Says which records of a dead-letter topic are one spout's letters, and what they were. Thread-safe. */
public interface LetterReader {

    boolean owns(ConsumerRecord<byte[], byte[]> letter);

    @Nullable
    String recordId(ConsumerRecord<byte[], byte[]> letter);

    @Nullable
    Origin origin(ConsumerRecord<byte[], byte[]> letter);

    @Nullable
    Object key(ConsumerRecord<byte[], byte[]> letter);

    @Nullable
    Object value(ConsumerRecord<byte[], byte[]> letter);

    /** What stands in for a key or a value that cannot be decoded. */
    static @Nullable Object undecoded(byte @Nullable [] data) {
        String text = data == null ? null : new String(data, UTF_8);
        return text == null || text.indexOf('\uFFFD') < 0 ? text : data;
    }
}
