package dev.kedge.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** Creates, writes and reads a broker's topics. Every call waits for the broker's answer. Thread-safe. */
public final class Topics implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final AtomicInteger names = new AtomicInteger();

    private final String bootstrapServers;
    private @Nullable Admin admin;
    private @Nullable Producer<byte[], byte[]> producer;

    public Topics(String bootstrapServers) {
        this.bootstrapServers = bootstrapServers;
    }

    /** A name for a topic or group that no other test in this JVM has. */
    public static String uniqueName(String prefix) {
        return prefix + "-" + names.incrementAndGet();
    }

    public static ProducerRecord<byte[], byte[]> record(String topic, @Nullable String key, @Nullable String value) {
        return new ProducerRecord<>(
                topic, key == null ? null : key.getBytes(UTF_8), value == null ? null : value.getBytes(UTF_8));
    }

    /** Shared: do not close it. */
    public synchronized Admin admin() {
        if (admin == null) {
            admin = Admin.create(clientConfig(Map.of()));
        }
        return admin;
    }

    /** Shared: do not close it. */
    public synchronized Producer<byte[], byte[]> producer() {
        if (producer == null) {
            // With several requests in flight, a first batch refused by a partition that is still being created
            // can be overtaken by the second.
            Map<String, Object> config = clientConfig(Map.of(
                    "linger.ms",
                    1,
                    "batch.size",
                    128 << 10,
                    "max.request.size",
                    64 << 20,
                    "max.in.flight.requests.per.connection",
                    1));
            producer = new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
        }
        return producer;
    }

    /** A new consumer that reads committed records from the start, and belongs to no group. The caller closes it. */
    public Consumer<byte[], byte[]> newConsumer() {
        Map<String, Object> config = clientConfig(Map.of(
                "auto.offset.reset",
                "earliest",
                "isolation.level",
                "read_committed",
                "fetch.max.wait.ms",
                20,
                "max.poll.records",
                10_000));
        return new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    /** Creates the topic, waits until its partitions have a leader, and returns its name. */
    public String create(String topic, int partitions) {
        return create(topic, partitions, Map.of());
    }

    public String create(String topic, int partitions, Map<String, String> config) {
        await(admin().createTopics(List.of(new NewTopic(topic, partitions, (short) 1).configs(config)))
                .all());
        endOffsets(topic);
        return topic;
    }

    public Set<String> names() {
        return await(admin().listTopics().names());
    }

    public RecordMetadata send(String topic, @Nullable String key, @Nullable String value) {
        return send(record(topic, key, value));
    }

    public RecordMetadata send(ProducerRecord<byte[], byte[]> record) {
        return await(producer().send(record));
    }

    public void sendAll(List<ProducerRecord<byte[], byte[]>> records) {
        Producer<byte[], byte[]> sender = producer();
        records.stream().map(sender::send).toList().forEach(Topics::await);
    }

    /** All that the topic holds now, each partition in order; nothing if there is no such topic yet. */
    public List<ConsumerRecord<byte[], byte[]>> read(String topic) {
        List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
        if (!names().contains(topic)) {
            return records;
        }
        try (Consumer<byte[], byte[]> consumer = newConsumer()) {
            List<TopicPartition> partitions = partitions(topic);
            consumer.assign(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            long deadline = System.nanoTime() + PATIENCE.toNanos();
            while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
                if (System.nanoTime() - deadline > 0) {
                    throw new IllegalStateException("Did not reach the end of " + topic + " within " + PATIENCE);
                }
                consumer.poll(Duration.ofMillis(50)).forEach(records::add);
            }
        }
        return records;
    }

    /** The values of {@link #read}, as text. */
    public List<@Nullable String> readValues(String topic) {
        List<@Nullable String> values = new ArrayList<>();
        read(topic).forEach(record -> values.add(record.value() == null ? null : new String(record.value(), UTF_8)));
        return values;
    }

    /** The offset of the next record to be written, by partition. */
    public Map<Integer, Long> endOffsets(String topic) {
        Map<TopicPartition, OffsetSpec> latest =
                partitions(topic).stream().collect(Collectors.toMap(p -> p, p -> OffsetSpec.latest()));
        Map<Integer, Long> ends = new HashMap<>();
        ask(() -> admin().listOffsets(latest).all()).forEach((p, end) -> ends.put(p.partition(), end.offset()));
        return ends;
    }

    /** The group's committed offsets, by partition; a partition with none is left out. */
    public Map<Integer, Long> committed(String group, String topic) {
        Map<Integer, Long> committed = new HashMap<>();
        ask(() -> admin().listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata())
                .forEach((partition, offset) -> {
                    if (partition.topic().equals(topic) && offset != null) {
                        committed.put(partition.partition(), offset.offset());
                    }
                });
        return committed;
    }

    /** End offsets less committed offsets, over all partitions. */
    public long lag(String group, String topic) {
        Map<Integer, Long> committed = committed(group, topic);
        return endOffsets(topic).entrySet().stream()
                .mapToLong(end -> end.getValue() - committed.getOrDefault(end.getKey(), 0L))
                .sum();
    }

    @Override
    public synchronized void close() {
        if (producer != null) {
            producer.close(Duration.ZERO);
            producer = null;
        }
        if (admin != null) {
            admin.close(Duration.ZERO);
            admin = null;
        }
    }

    private List<TopicPartition> partitions(String topic) {
        return ask(() -> admin().describeTopics(List.of(topic)).allTopicNames()).values().stream()
                .flatMap(description -> description.partitions().stream())
                .map(info -> new TopicPartition(topic, info.partition()))
                .toList();
    }

    private Map<String, Object> clientConfig(Map<String, Object> own) {
        Map<String, Object> config = new HashMap<>(own);
        config.put("bootstrap.servers", bootstrapServers);
        config.put("enable.metrics.push", false);
        return config;
    }

    /** Asks again while the broker is still learning of a new topic, or loading after a restart. */
    private static <T> T ask(Supplier<Future<T>> question) {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(30);
        while (true) {
            try {
                return await(question.get());
            } catch (IllegalStateException e) {
                if (!(e.getCause() instanceof RetriableException) || System.nanoTime() - deadline > 0) {
                    throw e;
                }
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
            }
        }
    }

    private static <T> T await(Future<T> answer) {
        try {
            return answer.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            throw new IllegalStateException(e.getCause());
        } catch (TimeoutException e) {
            throw new IllegalStateException("No answer from the broker within " + PATIENCE, e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }
}
