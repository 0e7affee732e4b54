package dev.kedge.benchmark.runner;

import dev.kedge.testbed.Topics;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** One query's results topic, as far as it has been read. The broker has dated each result. */
final class Published implements AutoCloseable {

    private static final Duration POLL = Duration.ofMillis(50);

    private final Consumer<byte[], byte[]> consumer;
    private final List<TopicPartition> partitions;
    private final Answer answer;
    private long results;
    private long judged;
    private long lastAt;
    private Optional<String> fault = Optional.of("There are no results");

    Published(Topics topics, String topic, Answer answer) {
        this.answer = answer;
        consumer = topics.newConsumer();
        partitions = consumer.partitionsFor(topic).stream()
                .map(partition -> new TopicPartition(topic, partition.partition()))
                .toList();
        consumer.assign(partitions);
    }

    /** Reads all that the topic holds now. */
    void catchUp() {
        for (Map.Entry<TopicPartition, Long> end :
                consumer.endOffsets(partitions).entrySet()) {
            while (consumer.position(end.getKey()) < end.getValue()) {
                consumer.poll(POLL).forEach(this::take);
            }
        }
    }

    /** What is wrong with the answer so far. */
    Optional<String> fault() {
        if (results > judged) {
            judged = results;
            fault = answer.fault();
        }
        return fault;
    }

    long results() {
        return results;
    }

    /** When the last result was published, in milliseconds of the epoch. */
    long lastAt() {
        return lastAt;
    }

    private void take(ConsumerRecord<byte[], byte[]> record) {
        results++;
        lastAt = Math.max(lastAt, record.timestamp());
        if (record.value() == null) {
            answer.remove(record.key());
        } else {
            answer.add(record.value());
        }
    }

    @Override
    public void close() {
        consumer.close();
    }
}
