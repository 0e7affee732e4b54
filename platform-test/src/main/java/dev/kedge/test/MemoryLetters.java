package dev.kedge.test;

import dev.kedge.Letter;
import dev.kedge.NonRetryableException;
import dev.kedge.internal.engine.Failure;
import dev.kedge.internal.kafka.consumer.RecordDecoder;
import dev.kedge.internal.kafka.deadletter.LetterReader;
import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.spi.FailureNote;
import dev.kedge.internal.spi.LetterStore;
import dev.kedge.internal.spi.NotedLetter;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/** Stands in for one spout's dead-letter topic. */
final class MemoryLetters implements LetterStore {

    private final String spout;
    private final Supplier<RecordDecoder> decoder;
    private final Scheduler scheduler;
    private final Consumer<Sent> redeliver;
    private final NavigableMap<Long, Waiting> waiting = new TreeMap<>();
    private long written;

    private record Waiting(long offset, Sent sent, FailureNote note) {}

    /** @param decoder is not asked for what was sent to a source */
    MemoryLetters(String spout, Supplier<RecordDecoder> decoder, Scheduler scheduler, Consumer<Sent> redeliver) {
        this.spout = spout;
        this.decoder = decoder;
        this.scheduler = scheduler;
        this.redeliver = redeliver;
    }

    void add(Sent sent, Failure failure) {
        waiting.put(written, new Waiting(written, sent, FailureNote.of(failure, scheduler.currentTimeMillis())));
        written++;
    }

    private Letter letterOf(Waiting letter) {
        Sent sent = letter.sent();
        Object key = sent.key();
        Object value = sent.value();
        ConsumerRecord<byte[], byte[]> record = sent.record();
        if (record != null) {
            Headers headers = new RecordHeaders(record.headers().toArray());
            key = decoded(() -> decoder.get().key(record, headers), record.key());
            value = decoded(() -> decoder.get().value(record, headers), record.value());
        }
        return new NotedLetter(
                spout + "-dlt-0@" + letter.offset(), sent.id(), sent.origin(), key, value, letter.note());
    }

    private static @Nullable Object decoded(Supplier<@Nullable Object> decoding, byte @Nullable [] data) {
        try {
            return decoding.get();
        } catch (NonRetryableException e) {
            return LetterReader.undecoded(data);
        }
    }

    @Override
    public Scan scan(@Nullable String cursor) {
        if (cursor != null && !cursor.matches("\\d{1,18}")) {
            throw LetterStore.unknownCursor();
        }
        return new Scan() {
            private long from = cursor == null ? 0 : Long.parseLong(cursor);

            @Override
            public boolean hasNext() {
                return waiting.ceilingKey(from) != null;
            }

            @Override
            public Letter next() {
                Waiting next =
                        Objects.requireNonNull(waiting.ceilingEntry(from)).getValue();
                from = next.offset() + 1;
                return letterOf(next);
            }

            @Override
            public String cursor() {
                return Long.toString(from);
            }
        };
    }

    @Override
    public long count() {
        return waiting.size();
    }

    @Override
    public long replay(Predicate<Letter> which, Consumer<Letter> beforeSending) {
        return take(false, which, beforeSending);
    }

    /** It decodes nothing, as in production. */
    @Override
    public long replayAll() {
        List<Waiting> all = List.copyOf(waiting.values());
        waiting.clear();
        all.forEach(each -> redeliver.accept(each.sent()));
        return all.size();
    }

    @Override
    public long discard(Predicate<Letter> which) {
        return take(true, which, letter -> {});
    }

    private long take(boolean discarding, Predicate<Letter> which, Consumer<Letter> before) {
        long taken = 0;
        try {
            for (Waiting each : List.copyOf(waiting.values())) {
                Letter letter = letterOf(each);
                if (which.test(letter)) {
                    before.accept(letter);
                    waiting.remove(each.offset());
                    taken++;
                    if (!discarding) {
                        redeliver.accept(each.sent());
                    }
                }
            }
        } catch (RuntimeException e) {
            throw LetterStore.stopped(discarding, spout, taken, e);
        }
        return taken;
    }
}
