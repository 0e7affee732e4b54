package dev.kedge.internal.kafka.deadletter;

import dev.kedge.internal.kafka.AdminCalls;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/** The offsets of a partition from {@code start} up to, and without, {@code end}. */
record Extent(TopicPartition partition, long start, long end) {

    static final Duration POLL = Duration.ofMillis(100);
    static final Duration ANSWER = Duration.ofSeconds(15);

    /** What the topics hold now, in the order of their partitions. A topic that does not exist has none. */
    static List<Extent> of(Consumer<?, ?> consumer, List<String> topics) {
        List<TopicPartition> partitions = AdminCalls.partitionsOf(consumer, topics, ANSWER);
        Map<TopicPartition, Long> ends = consumer.endOffsets(partitions, ANSWER);
        return consumer.beginningOffsets(partitions, ANSWER).entrySet().stream()
                .map(start -> new Extent(
                        start.getKey(), start.getValue(), ends.getOrDefault(start.getKey(), start.getValue())))
                .sorted(Comparator.comparing((Extent each) -> each.partition.topic())
                        .thenComparing(each -> each.partition.partition()))
                .toList();
    }

    boolean isEmpty() {
        return start >= end;
    }

    /** Assigns the partition to the consumer, and hands over its records in order. */
    void read(Consumer<byte[], byte[]> consumer, java.util.function.Consumer<ConsumerRecord<byte[], byte[]>> visitor) {
        if (isEmpty()) {
            return;
        }
        consumer.assign(List.of(partition));
        consumer.seek(partition, start);
        long movedAt = System.nanoTime();
        for (long position = start; position < end; ) {
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
                if (record.offset() < end) {
                    visitor.accept(record);
                }
            }
            long before = position;
            position = consumer.position(partition, ANSWER);
            if (position > before) {
                movedAt = System.nanoTime();
            }
            requireProgress(movedAt, partition);
        }
    }

    static void requireProgress(long movedAt, TopicPartition partition) {
        if (System.nanoTime() - movedAt > ANSWER.toNanos()) {
            throw new TimeoutException("The topic '" + partition.topic() + "' could not be read");
        }
    }
}
