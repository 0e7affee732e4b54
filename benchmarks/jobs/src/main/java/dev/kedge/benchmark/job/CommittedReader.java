package dev.kedge.benchmark.job;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;

/** A {@code read_committed} consumer of the results' topic, from its start, on a thread of its own. */
final class CommittedReader {

    private static final Duration POLL = Duration.ofMillis(100);

    private final LongAdder seen = new LongAdder();
    private final CompletableFuture<Void> reading;
    private volatile boolean finishing;

    CommittedReader(Trial.Servers servers, BiConsumer<String, byte[]> each) {
        this.reading =
                CompletableFuture.runAsync(() -> read(servers, each), task -> new Thread(task, "results").start());
    }

    private void read(Trial.Servers servers, BiConsumer<String, byte[]> each) {
        Map<String, Object> config = servers.consumerConfig();
        config.put("isolation.level", "read_committed");
        try (Consumer<String, byte[]> consumer =
                new KafkaConsumer<>(config, new StringDeserializer(), new ByteArrayDeserializer())) {
            List<TopicPartition> partitions = IntStream.range(0, servers.partitions())
                    .mapToObj(partition -> new TopicPartition(servers.resultsTopic(), partition))
                    .toList();
            consumer.assign(partitions);
            while (!finishing) {
                poll(consumer, each);
            }
            consumer.endOffsets(partitions).forEach((partition, end) -> {
                while (consumer.position(partition) < end) {
                    poll(consumer, each);
                }
            });
        }
    }

    private void poll(Consumer<String, byte[]> consumer, BiConsumer<String, byte[]> each) {
        ConsumerRecords<String, byte[]> records = consumer.poll(POLL);
        records.forEach(record -> each.accept(record.key(), record.value()));
        seen.add(records.count());
    }

    /** How many records it has seen. Throws what has ended the reading, if anything has. */
    long seen() {
        if (reading.isDone()) {
            reading.join();
        }
        return seen.sum();
    }

    /** Reads what is committed by now, and stops. */
    void finish() {
        finishing = true;
        reading.join();
    }
}
