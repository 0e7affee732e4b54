package dev.kedge.test;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** A record that {@link dev.kedge.Publish} would have written. Its parts are shown as UTF-8 text. */
public final class PublishedRecord {

    private final ProducerRecord<byte[], byte[]> raw;
    private final @Nullable String producerFactory;

    PublishedRecord(ProducerRecord<byte[], byte[]> raw, @Nullable String producerFactory) {
        this.raw = raw;
        this.producerFactory = producerFactory;
    }

    /** Null if it has none. */
    public @Nullable String key() {
        return text(raw.key());
    }

    /** Null for a tombstone. */
    public @Nullable String value() {
        return text(raw.value());
    }

    /** The value of the last header of that name, or null. */
    public @Nullable String header(String name) {
        Header header = raw.headers().lastHeader(name);
        return header == null ? null : text(header.value());
    }

    /** The bean that its {@code @Publish} names, or null. */
    public @Nullable String producerFactory() {
        return producerFactory;
    }

    /** With its bytes, for what is not text. */
    public ProducerRecord<byte[], byte[]> raw() {
        return raw;
    }

    private static @Nullable String text(byte @Nullable [] bytes) {
        return bytes == null ? null : new String(bytes, UTF_8);
    }

    @Override
    public String toString() {
        return key() + "=" + value();
    }
}
