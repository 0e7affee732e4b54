package dev.kedge.internal.kafka.deadletter;

import dev.kedge.NonRetryableException;
import dev.kedge.Origin;
import dev.kedge.internal.kafka.Subscription;
import dev.kedge.internal.kafka.consumer.RecordDecoder;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.SingletonSupplier;

/** Reads the letters of an application's spout as the records that they were. A deserializer has one caller at a time. */
public final class SpoutLetterReader implements LetterReader {

    private final String spout;
    private final String group;
    private final SingletonSupplier<RecordDecoder> decoder;

    /** @param decoder is asked once, when a letter is first decoded */
    public SpoutLetterReader(Subscription subscription, Supplier<RecordDecoder> decoder) {
        this.spout = subscription.spout();
        this.group = String.valueOf(subscription.groupId());
        this.decoder = SingletonSupplier.of(decoder);
    }

    @Override
    public boolean owns(ConsumerRecord<byte[], byte[]> letter) {
        return DeadLetterFormat.belongsTo(letter, group);
    }

    @Override
    public @Nullable String recordId(ConsumerRecord<byte[], byte[]> letter) {
        return DeadLetterFormat.hasOrigin(letter.headers()) ? DeadLetterFormat.recordId(letter) : null;
    }

    @Override
    public @Nullable Origin origin(ConsumerRecord<byte[], byte[]> letter) {
        if (!DeadLetterFormat.hasOrigin(letter.headers())) {
            return null;
        }
        ConsumerRecord<byte[], byte[]> record = DeadLetterFormat.original(letter);
        return new Origin(spout, record.topic(), record.partition(), record.offset());
    }

    @Override
    public synchronized @Nullable Object key(ConsumerRecord<byte[], byte[]> letter) {
        ConsumerRecord<byte[], byte[]> record = DeadLetterFormat.original(letter);
        try {
            return decoder.obtain()
                    .key(record, new RecordHeaders(record.headers().toArray()));
        } catch (NonRetryableException e) {
            return LetterReader.undecoded(letter.key());
        }
    }

    @Override
    public synchronized @Nullable Object value(ConsumerRecord<byte[], byte[]> letter) {
        ConsumerRecord<byte[], byte[]> record = DeadLetterFormat.original(letter);
        try {
            return decoder.obtain()
                    .value(record, new RecordHeaders(record.headers().toArray()));
        } catch (NonRetryableException e) {
            return LetterReader.undecoded(letter.value());
        }
    }
}
