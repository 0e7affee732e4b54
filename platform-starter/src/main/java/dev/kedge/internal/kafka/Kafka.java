package dev.kedge.internal.kafka;

import dev.kedge.Letter;
import dev.kedge.internal.engine.Failure;
import dev.kedge.internal.engine.Feed;
import dev.kedge.internal.engine.Progress;
import dev.kedge.internal.engine.RetryRules;
import dev.kedge.internal.engine.Sink;
import dev.kedge.internal.engine.Step;
import dev.kedge.internal.kafka.consumer.GuardedGroups;
import dev.kedge.internal.kafka.consumer.KafkaMessage;
import dev.kedge.internal.kafka.consumer.RecordDecoder;
import dev.kedge.internal.kafka.consumer.RecordReader;
import dev.kedge.internal.kafka.deadletter.DeadLetterFormat;
import dev.kedge.internal.kafka.deadletter.LetterReader;
import dev.kedge.internal.kafka.deadletter.ReplayGuard;
import dev.kedge.internal.kafka.deadletter.ReplayRoute;
import dev.kedge.internal.kafka.deadletter.Replays;
import dev.kedge.internal.kafka.deadletter.SpoutLetterReader;
import dev.kedge.internal.kafka.producer.RecordEncoder;
import dev.kedge.internal.kafka.producer.TopicSpec;
import dev.kedge.internal.kafka.producer.TopicWriter;
import dev.kedge.internal.spi.BrokerStatus;
import dev.kedge.internal.spi.CommitGuard;
import dev.kedge.internal.spi.DeadLetterPublisher;
import dev.kedge.internal.spi.GroupOffsets;
import dev.kedge.internal.spi.GroupSizes;
import dev.kedge.internal.spi.LetterStore;
import dev.kedge.internal.spi.TransactionalLog;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** Kafka for one topology, across its runs and its clusters. What names no spout or factory is on the default cluster. Thread-safe. */
public final class Kafka implements BrokerStatus, DeadLetterPublisher, GuardedGroups.Clusters, AutoCloseable {

    private final ClientFactories factories;
    private final KafkaSettings settings;
    private final Function<Clients, Codecs> codecs;
    private final Map<String, LongAdder> lostOffsets = new ConcurrentHashMap<>();
    private final Map<String, LongAdder> skippedNulls = new ConcurrentHashMap<>();
    private final Map<Clients, KafkaCluster> clusters = new ConcurrentHashMap<>();
    private final KafkaCluster byDefault;

    private volatile UnaryOperator<String> storedNames = UnaryOperator.identity();
    private volatile UnaryOperator<String> currentNames = UnaryOperator.identity();
    private volatile ReplayGuard replayGuard = ReplayGuard.NONE;

    public Kafka(ClientFactories factories, KafkaSettings settings, Function<Clients, Codecs> codecs) {
        this.factories = factories;
        this.settings = settings;
        this.codecs = codecs;
        this.byDefault = cluster(null, factories.byDefault());
    }

    public KafkaSettings settings() {
        return settings;
    }

    /** As {@link ClientFactories#reading}. A run opens only the clusters that were asked for before it. */
    public Clients reading(@Nullable String consumerFactory) {
        return cluster(consumerFactory, factories.reading(consumerFactory)).clients;
    }

    /** The same for {@link ClientFactories#writing}. */
    public Clients writing(@Nullable String producerFactory) {
        return cluster(producerFactory, factories.writing(producerFactory)).clients;
    }

    private KafkaCluster cluster(@Nullable String factory, Clients clients) {
        return clusters.computeIfAbsent(
                clients,
                any -> new KafkaCluster(
                        factory,
                        clients,
                        settings,
                        codecs,
                        new Replays.Rules(
                                (spout, failed, age) -> replayGuard.riskOf(spout, failed, age),
                                name -> currentNames.apply(name)),
                        spout -> counter(lostOffsets, spout)));
    }

    private KafkaCluster clusterOf(Subscription spout) {
        String factory = spout.consumerFactory();
        return factory == null ? byDefault : cluster(factory, factories.reading(factory));
    }

    /** Begins a run, which ends when the result is closed. */
    public AutoCloseable open() {
        clusters.values().forEach(KafkaCluster::open);
        return () -> clusters.values().forEach(KafkaCluster::close);
    }

    /** Those of the run that is open. */
    public Connections connections() {
        return byDefault.connections();
    }

    private Stream<Connections> running() {
        return clusters.values().stream().flatMap(KafkaCluster::running);
    }

    /** Asks a spout's cluster, whether or not the topology is running. */
    public <T> T ask(Subscription spout, Function<Admin, T> question) {
        try (Connections own = clusterOf(spout).connect("ask-")) {
            return question.apply(own.readingAdmin());
        }
    }

    /** As {@link Connections#readingAdmin}, on the spout's cluster. */
    @Override
    public Admin adminOf(Subscription spout) {
        return clusterOf(spout).connections().readingAdmin();
    }

    /** As {@link Connections#feed(Subscription, int, java.util.function.Consumer)}, on the spout's cluster. */
    public Feed<KafkaMessage> feed(Subscription spout, int task, java.util.function.Consumer<Admin> beforeJoining) {
        return clusterOf(spout).connections().feed(spout, task, beforeJoining);
    }

    /** Ties a spout's commits to the state store, for this run. It comes before the spout's feeds are made. */
    public void guard(String spout, CommitGuard guard) {
        running().forEach(connections -> connections.guard(spout, guard));
    }

    public GroupOffsets groups(Collection<Subscription> spouts, Collection<GuardedGroups.HopGroup> hops) {
        return new GuardedGroups(this, spouts, hops);
    }

    @Override
    public Admin adminOfHops() {
        return connections().readingAdmin();
    }

    @Override
    public boolean areOnOneCluster(Subscription one, Subscription other) {
        return Clients.connectAlike(
                clusterOf(one).clients.applicationConsumers().getConfigurationProperties(),
                clusterOf(other).clients.applicationConsumers().getConfigurationProperties());
    }

    /** Two logins at one address are taken to share it, which is the safe answer. */
    public boolean shareGroup(Subscription one, Subscription other) {
        return one.groupId() != null
                && one.groupId().equals(other.groupId())
                && clusterOf(one)
                        .clients
                        .readingServers()
                        .equals(clusterOf(other).clients.readingServers());
    }

    @Override
    public boolean startsAtEarliest(Subscription spout) {
        return clusterOf(spout).clients.offsetReset(spout).equals("earliest");
    }

    public GroupSizes.Size sizeOf(Subscription spout) {
        return clusterOf(spout).connections().sizeOf(spout);
    }

    /** The step that decodes one task's records and hands them to its {@code @Read} method. */
    public Step reader(Subscription spout, RecordReader.Takes takes, RecordReader.Target method, RetryRules retry) {
        return new RecordReader(takes, method, clusterOf(spout).codecs, retry, counter(skippedNulls, spout.spout()))
                .checked();
    }

    /** One task's sink for one {@code @Publish}. */
    public Sink publisher(@Nullable String producerFactory, String topic, RecordEncoder encoder) {
        KafkaCluster cluster = cluster(producerFactory, factories.writing(producerFactory));
        TopicWriter writer = cluster.connections().writer(TopicSpec.plain(topic));
        writer.prepare();

        return tuple -> writer.send(encoder.encode(tuple));
    }

    /** For what is encoded in a run. */
    public Codecs codecsOf(@Nullable String producerFactory) {
        return cluster(producerFactory, factories.writing(producerFactory)).codecs;
    }

    /**
     * A turn at a topic, within a run.
     *
     * @param outbox ends the names of its transactions and its group
     */
    public TransactionalLog transactions(@Nullable String producerFactory, String topic, String outbox) {
        KafkaCluster cluster = cluster(producerFactory, factories.writing(producerFactory));
        // A run has not opened a cluster that only an earlier release published to.
        byDefault.running().forEach(any -> cluster.open());
        return cluster.connections().transactions(settings.outboxTopic() + '.' + outbox, topic);
    }

    @Override
    public CompletionStage<?> post(Letter letter, Failure failure) {
        return post(letter, failure, List.of());
    }

    /** With more headers, which are kept however far the letter has to shrink. */
    public CompletionStage<?> post(Letter letter, Failure failure, List<Header> more) {
        return connections()
                .deadLetters()
                .write(
                        TopicSpec.deadLetters(letterTopicOf(letter.component())),
                        letter.key() == null ? null : byDefault.codecs.letterKey(letter.key()),
                        letter.value() == null ? null : byDefault.codecs.letterValue(letter.value(), letter.stream()),
                        detail -> {
                            Headers headers = DeadLetterFormat.headersFor(letter.id(), failure, detail);
                            more.forEach(headers::add);
                            return headers;
                        });
    }

    /** Files a record's own key and value among a component's letters. */
    public CompletionStage<?> postBytes(
            String component, String id, ConsumerRecord<byte[], byte[]> record, Failure failure) {
        return connections()
                .deadLetters()
                .write(
                        TopicSpec.deadLetters(letterTopicOf(component)),
                        record.key(),
                        record.value(),
                        detail -> DeadLetterFormat.headersFor(id, failure, detail));
    }

    /** Says which name a component's topics have. */
    public void useStoredNames(UnaryOperator<String> names) {
        storedNames = names;
    }

    public String letterTopicOf(String component) {
        return settings.topicOf(storedNames.apply(component), "-dlt");
    }

    /** A consumer in no group, for the caller to assign and close. */
    public Consumer<byte[], byte[]> browser(Subscription subscription) {
        return clusterOf(subscription).clients.browsingConsumer(subscription);
    }

    /** The progress of a spout's group, through every run. It has no reading while the topology is stopped. */
    public Progress progressOf(String spout) {
        return () -> running()
                .flatMap(connections -> Stream.ofNullable(connections.progressOf(spout)))
                .findAny()
                .map(Progress::latest)
                .orElse(null);
    }

    /** Says what a component that a letter names is called now. */
    public void useCurrentNames(UnaryOperator<String> names) {
        currentNames = names;
    }

    public void guardReplays(ReplayGuard guard) {
        replayGuard = guard;
    }

    /** The letters of an application's spout that has a group. */
    public LetterStore lettersOf(Subscription spout, RecordReader.Takes takes, RetryRules retry) {
        KafkaCluster cluster = clusterOf(spout);
        return cluster.replays.lettersOf(
                spout,
                connections -> ReplayRoute.of(spout, connections),
                new SpoutLetterReader(spout, () -> new RecordDecoder(takes, cluster.letterCodecs, retry)));
    }

    public LetterStore lettersOf(Subscription subscription, ReplayRoute route, LetterReader reader) {
        return clusterOf(subscription).replays.lettersOf(subscription, any -> route, reader);
    }

    @Override
    public List<Partition> partitions() {
        return running()
                .flatMap(connections -> connections.partitions().stream())
                .toList();
    }

    @Override
    public boolean isReachable() {
        return running().allMatch(Connections::isReachable);
    }

    @Override
    public List<String> troubles() {
        return clusters.values().stream()
                .flatMap(cluster -> cluster.troubles().stream())
                .toList();
    }

    @Override
    public long lostOffsets(String spout) {
        return counter(lostOffsets, spout).sum();
    }

    @Override
    public long skippedNulls(String spout) {
        return counter(skippedNulls, spout).sum();
    }

    @Override
    public void close() {
        clusters.values().forEach(cluster -> cluster.letterCodecs.closeAll());
    }

    private static LongAdder counter(Map<String, LongAdder> counters, String spout) {
        return counters.computeIfAbsent(spout, name -> new LongAdder());
    }
}
