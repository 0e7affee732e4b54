package dev.kedge.internal.kafka;

import dev.kedge.internal.engine.BranchReplay;
import dev.kedge.internal.engine.Failure;
import dev.kedge.internal.engine.Feed;
import dev.kedge.internal.engine.Progress;
import dev.kedge.internal.kafka.consumer.KafkaFeed;
import dev.kedge.internal.kafka.consumer.KafkaMessage;
import dev.kedge.internal.kafka.consumer.PollLoop;
import dev.kedge.internal.kafka.consumer.TopicMonitor;
import dev.kedge.internal.kafka.consumer.Unpacking;
import dev.kedge.internal.kafka.deadletter.DeadLetterWriter;
import dev.kedge.internal.kafka.deadletter.ReplayGroup;
import dev.kedge.internal.kafka.producer.KafkaTransactions;
import dev.kedge.internal.kafka.producer.TopicAudit;
import dev.kedge.internal.kafka.producer.TopicCreator;
import dev.kedge.internal.kafka.producer.TopicSpec;
import dev.kedge.internal.kafka.producer.TopicWriter;
import dev.kedge.internal.spi.BrokerStatus;
import dev.kedge.internal.spi.CommitGuard;
import dev.kedge.internal.spi.GroupSizes;
import dev.kedge.internal.spi.TransactionalLog;
import dev.kedge.internal.spi.TroubleLog;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.errors.AuthorizationException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** The clients and threads of one run. Each is made when it is first used, so a run that uses none connects nowhere. */
public final class Connections implements AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(Connections.class);
    private static final long CHECK_SECONDS = 5;

    private final Clients clients;
    private final KafkaSettings settings;
    private final Function<String, LongAdder> lostOffsets;
    private final TroubleLog troubles = new TroubleLog();
    private final DeadLetterWriter deadLetters = new DeadLetterWriter(this, troubles);
    private final ExecutorService background = Executors.newCachedThreadPool(daemons("kedge-write-"));
    private final ScheduledExecutorService checks =
            Executors.newSingleThreadScheduledExecutor(daemons("kedge-write-check-"));
    private final Map<String, TopicMonitor> monitors = new ConcurrentHashMap<>();
    private final Map<String, CommitGuard> guards = new ConcurrentHashMap<>();
    private final Map<String, TopicAudit> audits = new ConcurrentHashMap<>();
    private final List<PollLoop> loops = new CopyOnWriteArrayList<>();
    private final Map<Map<String, Object>, Admin> admins = new ConcurrentHashMap<>();

    /** Guarded by this, and by their overrides. */
    private final Map<Map<String, Object>, DefaultKafkaProducerFactory<byte[], byte[]>> producers = new HashMap<>();

    private final Map<List<Object>, TopicWriter> writers = new HashMap<>();
    private final String role;
    private volatile boolean closed;

    /** @param role names its producers */
    Connections(Clients clients, KafkaSettings settings, String role, Function<String, LongAdder> lostOffsets) {
        this.clients = clients;
        this.settings = settings;
        this.role = role;
        this.lostOffsets = lostOffsets;
    }

    private static CustomizableThreadFactory daemons(String prefix) {
        CustomizableThreadFactory threads = new CustomizableThreadFactory(prefix);
        threads.setDaemon(true);
        return threads;
    }

    /** Ties a spout's commits to the state store. It comes before the spout's feeds are made. */
    void guard(String spout, CommitGuard guard) {
        guards.put(spout, guard);
    }

    /**
     * The feed of one task, whose dead letters go to {@code <topic>-dlt}. It connects when the task starts.
     *
     * @param beforeJoining throws while the task must not read
     */
    Feed<KafkaMessage> feed(Subscription subscription, int task, Consumer<Admin> beforeJoining) {
        subscription
                .topics()
                .forEach(topic -> writer(TopicSpec.deadLettersOf(topic), DeadLetterWriter.COMPRESSED)
                        .prepare());
        return feed(
                subscription,
                task,
                () -> beforeJoining.accept(readingAdmin()),
                List::of,
                (message, failure) -> deadLetters.write(
                        subscription, message.record(), message.replay() != BranchReplay.NO_ID, failure));
    }

    /** A feed with its own ways of finding the messages in a record and of writing dead letters. */
    public Feed<KafkaMessage> feed(
            Subscription subscription,
            int task,
            Unpacking unpacking,
            BiFunction<KafkaMessage, Failure, CompletionStage<?>> deadLetter) {
        return feed(subscription, task, () -> {}, unpacking, deadLetter);
    }

    private Feed<KafkaMessage> feed(
            Subscription subscription,
            int task,
            Runnable beforeJoining,
            Unpacking unpacking,
            BiFunction<KafkaMessage, Failure, CompletionStage<?>> deadLetter) {
        clients.validate(subscription);
        CommitGuard guard = guards.getOrDefault(subscription.spout(), CommitGuard.NONE);
        TopicMonitor monitor = monitors.computeIfAbsent(
                subscription.spout(),
                spout -> new TopicMonitor(
                        subscription,
                        guard,
                        this::readingAdmin,
                        () -> background.execute(() -> renewReplayGroup(subscription)),
                        Clients.serversOf(clients.readingAdminConfig()),
                        troubles));
        PollLoop loop = new PollLoop(
                subscription,
                guard,
                task,
                beforeJoining,
                clients,
                settings,
                monitor,
                troubles,
                lostOffsets.apply(subscription.spout()));
        loops.add(loop);
        return new KafkaFeed(subscription, settings, loop.assignments(), loop, unpacking, deadLetter);
    }

    private void renewReplayGroup(Subscription subscription) {
        try {
            ReplayGroup.renew(subscription, readingAdmin(), clients);
        } catch (RuntimeException e) {
            // An application that never replays needs no rights to the group.
            LOG.atLevel(closed || e instanceof AuthorizationException ? Level.DEBUG : Level.WARN)
                    .log("The offsets of '{}' were not renewed: {}", ReplayGroup.of(subscription), e.toString());
        }
    }

    /** The topic is created before the first write, or when the writer is told to {@link TopicWriter#prepare}. */
    public TopicWriter writer(TopicSpec topic) {
        return writer(topic, Map.of());
    }

    /** With producer properties that win over the application's. Writers with the same ones share a producer. */
    @SuppressWarnings("FutureReturnValueIgnored") // The checks end with the run.
    public synchronized TopicWriter writer(TopicSpec topic, Map<String, Object> overrides) {
        requireOpen();
        return writers.computeIfAbsent(List.of(topic.name(), overrides), key -> {
            DefaultKafkaProducerFactory<byte[], byte[]> factory = producers.computeIfAbsent(
                    overrides, each -> clients.producerFactory(role + producers.size(), each));

            TopicWriter writer = new TopicWriter(
                    topic,
                    () -> producerOf(factory),
                    creator(),
                    new TopicAudit(topic, logins(), troubles),
                    background,
                    troubles);
            checks.scheduleWithFixedDelay(writer::check, CHECK_SECONDS, CHECK_SECONDS, TimeUnit.SECONDS);
            return writer;
        });
    }

    private TopicCreator creator() {
        return new TopicCreator(logins(), Clients.serversOf(clients.writingAdminConfig()), settings, troubles);
    }

    /** For the caller to close, before this is closed. */
    TransactionalLog transactions(String id, String topic) {
        requireOpen();
        TopicAudit audit =
                audits.computeIfAbsent(topic, name -> new TopicAudit(TopicSpec.plain(name), logins(), troubles));
        return new KafkaTransactions(
                id,
                topic,
                settings.outboxTopic(),
                new KafkaTransactions.Cluster(
                        () -> clients.transactionalProducer(id),
                        producer -> clients.closeTransactional(id, producer),
                        creator(),
                        audit,
                        logins(),
                        clients.transactionTimeout()));
    }

    private Producer<byte[], byte[]> producerOf(ProducerFactory<byte[], byte[]> factory) {
        requireOpen();
        return factory.createProducer();
    }

    /**
     * With the consumers' connection and rights. Shared, with a timeout of 5 s; do not close it. It throws while the
     * broker's name does not resolve.
     */
    public Admin readingAdmin() {
        return admin(clients.readingAdminConfig());
    }

    /** The admin's login and the producers', for one kind of request about a topic that is written. */
    public Logins logins() {
        return new Logins(Stream.of(clients.writingAdminConfig(), clients.producingAdminConfig())
                .distinct()
                .<Supplier<Admin>>map(config -> () -> admin(config))
                .toList());
    }

    private Admin admin(Map<String, Object> config) {
        return admins.computeIfAbsent(config, each -> {
            requireOpen();
            return Admin.create(each);
        });
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException("The topology has stopped");
        }
    }

    @Nullable
    Progress progressOf(String spout) {
        return monitors.get(spout);
    }

    /** Each replica has one task 0 of a spout, and every release ends a client id with the spout's stored name and the task. */
    GroupSizes.Size sizeOf(Subscription spout) {
        List<MemberDescription> replicas =
                AdminCalls.membersOf(readingAdmin(), Objects.requireNonNull(spout.groupId())).stream()
                        .filter(member -> member.clientId().endsWith("-kedge-" + spout.storedName() + "-0"))
                        .toList();
        boolean joined = replicas.stream()
                .anyMatch(member -> loops.stream().anyMatch(loop -> loop.isMember(member.consumerId())));
        return new GroupSizes.Size(replicas.size() - (joined ? 1 : 0), joined);
    }

    /** False while this cluster does not answer. */
    public boolean isReachable() {
        return troubles.isReachable();
    }

    DeadLetterWriter deadLetters() {
        return deadLetters;
    }

    TroubleLog troubles() {
        return troubles;
    }

    List<BrokerStatus.Partition> partitions() {
        return loops.stream().flatMap(loop -> loop.partitions().stream()).toList();
    }

    /** Call it after the feeds are closed. Writes that are still unconfirmed are abandoned. */
    @Override
    public void close() {
        List<DefaultKafkaProducerFactory<byte[], byte[]>> factories;
        synchronized (this) {
            closed = true;
            factories = List.copyOf(producers.values());
        }
        troubles.mute();
        monitors.values().forEach(TopicMonitor::close);
        checks.shutdownNow();
        background.shutdownNow();
        try {
            // A thread that is making a client must be done before the clients are closed.
            background.awaitTermination(2, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        factories.forEach(DefaultKafkaProducerFactory::destroy);
        admins.values().forEach(admin -> admin.close(Duration.ZERO));
    }
}
