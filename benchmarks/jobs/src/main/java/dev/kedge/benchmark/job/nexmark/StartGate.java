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
    private static volatile CompletableFuture<Boolean> opened = new CompletableFuture<>();

    /** While no consumer runs. */
    static void shut() {
        opened = new CompletableFuture<>();
        firstRead.set(0);
    }

    static void open() {
        opened.complete(true);
    }

    /** In milliseconds of the epoch, or 0. */
    static long firstRead() {
        return firstRead.get();
    }

    @Override
    public ConsumerRecords<Object, Object> onConsume(ConsumerRecords<Object, Object> records) {
        if (firstRead.get() == 0 && !records.isEmpty()) {
            opened.join();
            firstRead.compareAndSet(0, System.currentTimeMillis());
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
