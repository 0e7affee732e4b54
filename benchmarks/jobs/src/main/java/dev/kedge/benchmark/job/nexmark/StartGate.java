package dev.kedge.benchmark.job.nexmark;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** Holds back an engine's first records until it has started, and notes when it gets them. */
public final class StartGate implements ConsumerInterceptor<Object, Object> {

    private static final AtomicLong firstRead = new AtomicLong();
    private static final AtomicLong lastRead = new AtomicLong();
    private static volatile CompletableFuture<Boolean> opened = new CompletableFuture<>();

    /** When the engine got its first and its last records, in milliseconds of the epoch. */
    public record Reading(long first, long last) {}

    /** While no consumer runs. */
    static void shut() {
        opened = new CompletableFuture<>();
        firstRead.set(0);
    }

    static void open() {
        opened.complete(true);
    }

    static Reading reading() {
        return new Reading(firstRead.get(), lastRead.get());
    }

    @Override
    public ConsumerRecords<Object, Object> onConsume(ConsumerRecords<Object, Object> records) {
        if (!records.isEmpty()) {
            opened.join();
            long now = System.currentTimeMillis();
            firstRead.compareAndSet(0, now);
            lastRead.accumulateAndGet(now, Math::max);
        }
        return records;
    }

    @Override
    public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

    @Override
    public void configure(Map<String, ?> config) {}

    @Override
    public void close() {}
}
