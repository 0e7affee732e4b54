package dev.kedge.internal.kafka.producer;

import dev.kedge.internal.kafka.AdminCalls;
import dev.kedge.internal.kafka.Logins;
import dev.kedge.internal.spi.OutboundRecord;
import dev.kedge.internal.spi.TransactionalLog;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsSpec;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.UnstableOffsetCommitException;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/**
 * A turn at a topic through one transactional producer, on a thread of its own.
 *
 * <p>The position is the metadata of a group's offset, which is the one thing beside records that a transaction can
 * commit. The offset is 0, in a topic that stays empty, so no monitor sees a lag and the topic that is written need not be
 * readable.
 */
public final class KafkaTransactions implements TransactionalLog {

    private static final long FIRST_PAUSE = TimeUnit.MILLISECONDS.toNanos(50);

    private final String id;
    private final TopicSpec topic;
    private final TopicSpec positions;
    private final Cluster cluster;
    private final ExecutorService thread;
    private final SizeGuard sizes = new SizeGuard();

    /** Set under this monitor, unless it is closed. */
    private volatile @Nullable Producer<byte[], byte[]> producer;

    /**
     * What it needs of the cluster.
     *
     * @param patience how long a request may take, which is as long as a transaction
     */
    public record Cluster(
            Supplier<Producer<byte[], byte[]>> newProducer,
            Consumer<Producer<byte[], byte[]>> closeProducer,
            TopicCreator creator,
            TopicAudit audit,
            Logins logins,
            Duration patience) {}

    /** @param id that of the producer's transactions, and of the group */
    public KafkaTransactions(String id, String topic, String positionsTopic, Cluster cluster) {
        this.id = id;
        this.topic = TopicSpec.plain(topic);
        this.positions = new TopicSpec(positionsTopic, 1, Map.of(), null);
        this.cluster = cluster;
        CustomizableThreadFactory threads = new CustomizableThreadFactory("kedge-transactions-" + topic + "-");
        threads.setDaemon(true);
        this.thread = Executors.newSingleThreadExecutor(threads);
    }

    @Override
    public CompletableFuture<?> fence() {
        return CompletableFuture.runAsync(
                () -> {
                    for (TopicSpec each : List.of(topic, positions)) {
                        patiently(() -> {
                            cluster.creator().withoutTroubles().ensure(each);
                            return true;
                        });
                    }
                    cluster.audit().run();
                    connect().initTransactions();
                },
                thread);
    }

    private synchronized Producer<byte[], byte[]> connect() {
        if (thread.isShutdown()) {
            throw new CancellationException();
        }
        producer = cluster.newProducer().get();
        return producer;
    }

    /** Asks again while a topic that has just been made is not known everywhere. */
    private <T> T patiently(Supplier<T> request) {
        long deadline = deadline();
        for (long pause = FIRST_PAUSE; ; pause += pause / 2) {
            try {
                return request.get();
            } catch (RetriableException e) {
                if (System.nanoTime() - deadline > 0 || Thread.currentThread().isInterrupted()) {
                    throw e;
                }
                LockSupport.parkNanos(pause);
            }
        }
    }

    private long deadline() {
        return System.nanoTime() + cluster.patience().toNanos();
    }

    @Override
    public CompletableFuture<Optional<String>> position() {
        return CompletableFuture.supplyAsync(() -> patiently(this::readPosition), thread);
    }

    private Optional<String> readPosition() {
        new OpenTransactions(cluster.logins(), id).requireNoneIn(topic.name());
        Map<TopicPartition, OffsetAndMetadata> offsets = cluster.logins()
                .ask(admin -> AdminCalls.await(admin.listConsumerGroupOffsets(
                                Map.of(id, new ListConsumerGroupOffsetsSpec().topicPartitions(List.of(place()))),
                                new ListConsumerGroupOffsetsOptions().requireStable(true))
                        .partitionsToOffsetAndMetadata(id)));
        // An admin maps a partition without an offset to null, and leaves out one with an error.
        if (!offsets.containsKey(place())) {
            throw new UnstableOffsetCommitException(
                    ("The offset of the group '%s' cannot be read, though its writer has been"
                                    + " fenced. If that lasts, the broker has left a transaction hanging, and Kedge cannot tell"
                                    + " whether its records count. See the runbook before you abort it")
                            .formatted(id));
        }
        return Optional.ofNullable(offsets.get(place())).map(OffsetAndMetadata::metadata);
    }

    private TopicPartition place() {
        return new TopicPartition(positions.name(), 0);
    }

    @Override
    public CompletableFuture<List<Refusal>> send(List<OutboundRecord> records, String position) {
        return CompletableFuture.supplyAsync(() -> write(records, position), thread);
    }

    @SuppressWarnings({"removal", "FutureReturnValueIgnored"}) // No consumer has this group. The callback has the news.
    private List<Refusal> write(List<OutboundRecord> records, String position) {
        Producer<byte[], byte[]> client = producer();
        SendOutcomes outcomes = new SendOutcomes(sizes, deadline());
        client.beginTransaction();
        try {
            for (int index = 0; index < records.size() && !outcomes.hasFailed(); index++) {
                OutboundRecord record = records.get(index);
                outcomes.send(index, record.size(), callback -> client.send(toKafka(topic.name(), record), callback));
            }
            client.sendOffsetsToTransaction(
                    Map.of(place(), new OffsetAndMetadata(0, position)), new ConsumerGroupMetadata(id));
        } catch (KafkaException | IllegalStateException e) {
            // After a record has failed, the producer throws this at whatever comes next.
            outcomes.failed(e);
        }
        return outcomes.awaitRefusals();
    }

    public static ProducerRecord<byte[], byte[]> toKafka(String topic, OutboundRecord record) {
        ProducerRecord<byte[], byte[]> made =
                new ProducerRecord<>(topic, null, record.timestamp(), record.key(), record.value());
        for (int i = 0; i < record.headers().size(); i++) {
            made.headers()
                    .add(record.headers().get(i).name(), record.headers().get(i).value());
        }
        return made;
    }

    @Override
    public CompletableFuture<?> commit() {
        return CompletableFuture.runAsync(() -> producer().commitTransaction(), thread);
    }

    @Override
    public CompletableFuture<?> abort() {
        return CompletableFuture.runAsync(() -> producer().abortTransaction(), thread);
    }

    private Producer<byte[], byte[]> producer() {
        return Objects.requireNonNull(producer);
    }

    @Override
    public synchronized void close() {
        thread.shutdownNow();
        Optional.ofNullable(producer).ifPresent(cluster.closeProducer());
    }
}
