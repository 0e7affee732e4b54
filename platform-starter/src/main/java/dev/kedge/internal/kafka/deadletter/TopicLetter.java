package dev.kedge.internal.kafka.deadletter;

import dev.kedge.Letter;
import dev.kedge.Origin;
import java.time.Instant;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** A record of a dead-letter topic. Nothing is decoded until it is asked for, so a test of its error is cheap. */
final class TopicLetter implements Letter {

    private final ConsumerRecord<byte[], byte[]> record;
    private final LetterReader reader;
    private final UnaryOperator<String> currentNames;

    /** Makes one spout's letters. */
    record Factory(LetterReader reader, UnaryOperator<String> currentNames) {

        /** Null if the record is another's. */
        @Nullable
        Letter letterOf(ConsumerRecord<byte[], byte[]> record) {
            return reader.owns(record) ? new TopicLetter(record, this) : null;
        }
    }

    private TopicLetter(ConsumerRecord<byte[], byte[]> record, Factory factory) {
        this.record = record;
        this.reader = factory.reader();
        this.currentNames = factory.currentNames();
    }

    @Override
    public String id() {
        return record.topic() + '-' + record.partition() + '@' + record.offset();
    }

    @Override
    public @Nullable String recordId() {
        return reader.recordId(record);
    }

    @Override
    public @Nullable Origin origin() {
        return reader.origin(record);
    }

    @Override
    public @Nullable Object key() {
        return reader.key(record);
    }

    @Override
    public @Nullable Object value() {
        return reader.value(record);
    }

    @Override
    public @Nullable String component() {
        String written = DeadLetterFormat.failedComponent(record);
        return written == null ? null : currentNames.apply(written);
    }

    @Override
    public @Nullable String error() {
        return DeadLetterFormat.error(record);
    }

    @Override
    public @Nullable String stackTrace() {
        return DeadLetterFormat.stackTrace(record);
    }

    @Override
    public Instant time() {
        return Instant.ofEpochMilli(record.timestamp());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TopicLetter letter && id().equals(letter.id());
    }

    @Override
    public int hashCode() {
        return id().hashCode();
    }

    @Override
    public String toString() {
        return id();
    }
}
