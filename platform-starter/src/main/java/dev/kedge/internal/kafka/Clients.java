package dev.kedge.internal.kafka;

import dev.kedge.internal.kafka.consumer.PollCap;
import dev.kedge.internal.kafka.consumer.ReadAhead;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.kafka.core.ProducerPostProcessor;

/** Makes Kedge's own {@code byte[]} clients from the application's factories, with their listeners and post-processors. */
public final class Clients {

    private static final Logger LOG = LoggerFactory.getLogger(Clients.class);

    private static final Map<String, Object> CONSUMER_DEFAULTS = Map.of(
            ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 1000,
            // A partition that is resumed waits for the fetch in flight.
            ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 100,
            // The consumer keeps a whole response while a paused partition has records in it.
            ConsumerConfig.FETCH_MAX_BYTES_CONFIG, ReadAhead.RESPONSE_BYTES,
            // A classic group finds added partitions only when it refreshes its metadata.
            ConsumerConfig.METADATA_MAX_AGE_CONFIG, 10_000,
            // The system sizes the socket's buffer. Kafka's 64 KiB would cut a fetch into many round trips.
            ConsumerConfig.RECEIVE_BUFFER_CONFIG, -1,
            ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");

    private static final Map<String, Object> PRODUCER_DEFAULTS = Map.of(
            // The producer's own retries keep a key in order, which giving up and sending again would not.
            ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG,
            Integer.MAX_VALUE,
            // So that the topic's limit decides what is too large.
            ProducerConfig.MAX_REQUEST_SIZE_CONFIG,
            32 << 20,
            ProducerConfig.SEND_BUFFER_CONFIG,
            -1);

    /** A request carries one batch for each partition, so under load Kafka's 16 KiB means many small requests. */
    private static final int BATCH_BYTES = 64 << 10;

    private static final Pattern EVENT_HUBS = Pattern.compile(
            "\\.servicebus\\.(windows\\.net|usgovcloudapi\\.net|chinacloudapi\\.cn):", Pattern.CASE_INSENSITIVE);

    /** Azure Event Hubs closes the connection on a request above 1,046,528 bytes, where Kafka would refuse the record. */
    private static final int EVENT_HUBS_REQUEST_BYTES = 1_045_000;

    /** Letters in one poll. A replay commits after each, and a browser holds one for each partition. */
    private static final int REPLAY_BATCH = 1_000;

    private static final int BROWSING_BATCH = 100;

    private static final Duration TRANSACTION_TIMEOUT = Duration.ofSeconds(10);
    private static final Duration ABORTING = Duration.ofMillis(500);
    private static final int MOST_IDEMPOTENT_REQUESTS = 5;

    /** A transaction's records come all at once, so a longer wait would gather no more. */
    private static final int TRANSACTION_LINGER_MILLIS = 5;

    /** A transaction that begins before the broker has finished the last is told to try again. */
    private static final int TRANSACTION_BACKOFF_MILLIS = 10;

    private static final int MAX_BLOCK_MILLIS = 100;
    private static final int ADMIN_TIMEOUT_MILLIS = 5_000;

    /** While no broker answers, an admin logs a line for each waiting call on each turn, and this paces its turns. */
    private static final int ADMIN_BACKOFF_MILLIS = 500;

    private final ConsumerFactory<?, ?> consumers;
    private final ProducerFactory<?, ?> producers;
    private final Map<String, Object> adminConfig;
    private final boolean isolationIsSet;
    private final String name;

    /**
     * @param adminConfig what the application gives for creating topics
     * @param isolationIsSet whether the user asked for an {@code isolation.level}; Boot writes one either way
     * @param name the topology's name
     */
    public Clients(
            ConsumerFactory<?, ?> consumers,
            ProducerFactory<?, ?> producers,
            Map<String, Object> adminConfig,
            boolean isolationIsSet,
            String name) {
        this.consumers = consumers;
        this.producers = producers;
        this.adminConfig = adminConfig;
        this.isolationIsSet = isolationIsSet;
        this.name = name;
    }

    /** @param sameAdmin whether the application's admin settings are for their cluster too */
    Clients with(ConsumerFactory<?, ?> otherConsumers, ProducerFactory<?, ?> otherProducers, boolean sameAdmin) {
        return new Clients(otherConsumers, otherProducers, sameAdmin ? adminConfig : Map.of(), isolationIsSet, name);
    }

    public String readingServers() {
        return serversOf(consumers.getConfigurationProperties());
    }

    public String writingServers() {
        return serversOf(producers.getConfigurationProperties());
    }

    /** False if consumers and producers have different addresses, which may still lead to one cluster. */
    public boolean isOneCluster() {
        return readingServers().equals(writingServers());
    }

    ConsumerFactory<?, ?> applicationConsumers() {
        return consumers;
    }

    ProducerFactory<?, ?> applicationProducers() {
        return producers;
    }

    /** Refuses bad property values now, since the clients are made later and on other threads. */
    void validate(Subscription subscription) {
        ConsumerConfig.configDef().parse(consumerConfig(subscription));
    }

    private Map<String, Object> consumerConfig(Subscription subscription) {
        Map<String, Object> config = new HashMap<>(CONSUMER_DEFAULTS);
        config.putAll(consumers.getConfigurationProperties());
        if (!isolationIsSet) {
            config.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        }
        if (subscription.pattern() != null) {
            // Or a topic that is deleted would be made again.
            config.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        }
        config.putAll(subscription.overrides());
        config.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        config.put(ConsumerConfig.KEY_DESERIALIZER_CLASS_CONFIG, ByteArrayDeserializer.class);
        config.put(ConsumerConfig.VALUE_DESERIALIZER_CLASS_CONFIG, ByteArrayDeserializer.class);
        config.remove(ConsumerConfig.GROUP_ID_CONFIG);
        return config;
    }

    public String offsetReset(Subscription subscription) {
        return String.valueOf(consumerConfig(subscription).get(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG))
                .trim();
    }

    public Duration maxPollInterval(Subscription subscription) {
        Object millis = ConsumerConfig.configDef()
                .parse(consumerConfig(subscription))
                .get(ConsumerConfig.MAX_POLL_INTERVAL_MS_CONFIG);
        return Duration.ofMillis((Integer) Objects.requireNonNull(millis));
    }

    public Consumer<byte[], byte[]> spoutConsumer(Subscription subscription, int task, PollCap cap) {
        Map<String, Object> config = consumerConfig(subscription);
        String suffix = (subscription.storedName() + "-" + task).replaceAll("[^A-Za-z0-9._-]", "_");
        config.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
        if (subscription.groupId() == null) {
            config.remove(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG);
        } else {
            config.put(ConsumerConfig.GROUP_ID_CONFIG, subscription.groupId());
            config.computeIfPresent(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG, (key, id) -> id + "-" + suffix);
        }
        return consumer(config, suffix, cap);
    }

    /** Its rebalances are eager, or KIP-848's, so that what one poll returned can be committed before the next. */
    public Consumer<byte[], byte[]> replayConsumer(Subscription subscription, String groupId) {
        return letterConsumer(subscription, groupId, REPLAY_BATCH, "-replay");
    }

    /** For the caller to assign. With a group's id, it can read that group's commits. */
    public Consumer<byte[], byte[]> letterBrowser(Subscription subscription, @Nullable String groupId) {
        return letterConsumer(subscription, groupId, BROWSING_BATCH, groupId == null ? "-history" : "-letters");
    }

    private Consumer<byte[], byte[]> letterConsumer(
            Subscription subscription, @Nullable String groupId, int batch, String role) {
        Map<String, Object> config = consumerConfig(subscription);
        if (groupId != null) {
            config.put(ConsumerConfig.GROUP_ID_CONFIG, groupId);
        }
        config.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        config.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, batch);
        config.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        config.remove(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG);
        config.remove(ConsumerConfig.PARTITION_ASSIGNMENT_STRATEGY_CONFIG);
        return consumer(config, subscription.spout() + role, new ByteArrayDeserializer());
    }

    public Consumer<byte[], byte[]> browsingConsumer(Subscription subscription) {
        Map<String, Object> config = consumerConfig(subscription);
        config.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        config.remove(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG);
        return consumer(config, subscription.spout() + "-browse", new ByteArrayDeserializer());
    }

    @SuppressWarnings("unchecked") // Listeners and post-processors see a client, not its records' types.
    private Consumer<byte[], byte[]> consumer(Map<String, Object> config, String role, Deserializer<byte[]> bytes) {
        DefaultKafkaConsumerFactory<byte[], byte[]> factory =
                new DefaultKafkaConsumerFactory<>(named(config, role), bytes, bytes);
        ConsumerFactory<byte[], byte[]> application = (ConsumerFactory<byte[], byte[]>) consumers;
        application.getListeners().forEach(factory::addListener);
        application.getPostProcessors().forEach(factory::addPostProcessor);
        return factory.createConsumer();
    }

    /** The factory connects when its producer is first asked for, and replaces one that has failed for good. */
    @SuppressWarnings("unchecked") // As above.
    DefaultKafkaProducerFactory<byte[], byte[]> producerFactory(String role, Map<String, Object> overrides) {
        DefaultKafkaProducerFactory<byte[], byte[]> factory =
                new DefaultKafkaProducerFactory<>(named(producerConfig(overrides), role));
        // It is closed after the drain, when whatever is unconfirmed has been abandoned.
        factory.setPhysicalCloseTimeout(0);
        ProducerFactory<byte[], byte[]> application = (ProducerFactory<byte[], byte[]>) producers;
        application.getListeners().forEach(factory::addListener);
        application.getPostProcessors().forEach(factory::addPostProcessor);
        return factory;
    }

    /** The application's {@code transaction.timeout.ms}, or else one that lets readers go on soon after all have died. */
    Duration transactionTimeout() {
        Object asked = producers.getConfigurationProperties().get(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG);
        return asked == null
                ? TRANSACTION_TIMEOUT
                : Duration.ofMillis(Long.parseLong(asked.toString().trim()));
    }

    /** Not from a factory, which would number the id. It blocks for as long as a transaction may take. */
    @SuppressWarnings("unchecked") // As above.
    Producer<byte[], byte[]> transactionalProducer(String id) {
        Map<String, Object> config = producerConfig(Map.of(
                ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG,
                true,
                ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION,
                MOST_IDEMPOTENT_REQUESTS));
        int timeout = Math.toIntExact(transactionTimeout().toMillis());
        config.put(ProducerConfig.TRANSACTIONAL_ID_CONFIG, id);
        config.put(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, timeout);
        config.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, timeout);
        config.put(ProducerConfig.LINGER_MS_CONFIG, TRANSACTION_LINGER_MILLIS);
        config.putIfAbsent(ProducerConfig.RETRY_BACKOFF_MS_CONFIG, TRANSACTION_BACKOFF_MILLIS);
        Producer<byte[], byte[]> producer = new KafkaProducer<>(named(config, clientOf(id)));
        ProducerFactory<byte[], byte[]> application = (ProducerFactory<byte[], byte[]>) producers;
        for (ProducerPostProcessor<byte[], byte[]> processor : application.getPostProcessors()) {
            producer = processor.apply(producer);
        }
        for (ProducerFactory.Listener<byte[], byte[]> listener : application.getListeners()) {
            listener.producerAdded(clientOf(id), producer);
        }
        return producer;
    }

    /** It has a moment to abort an open transaction. */
    @SuppressWarnings("unchecked") // As above.
    void closeTransactional(String id, Producer<byte[], byte[]> producer) {
        ((ProducerFactory<byte[], byte[]>) producers)
                .getListeners()
                .forEach(listener -> listener.producerRemoved(clientOf(id), producer));
        producer.close(ABORTING);
    }

    private static String clientOf(String transactionalId) {
        return transactionalId.replaceAll("[^A-Za-z0-9._-]", "_");
    }

    private Map<String, Object> producerConfig(Map<String, Object> overrides) {
        Map<String, Object> config = new HashMap<>(PRODUCER_DEFAULTS);
        if (EVENT_HUBS
                .matcher(serversOf(producers.getConfigurationProperties()))
                .find()) {
            config.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, EVENT_HUBS_REQUEST_BYTES);
        }
        config.putAll(producers.getConfigurationProperties());
        config.putAll(overrides);
        config.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, MAX_BLOCK_MILLIS);
        config.put(ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
        config.put(ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
        config.remove(ProducerConfig.TRANSACTIONAL_ID_CONFIG);
        makeDurableAndOrdered(config);
        long buffer = (Long) Objects.requireNonNull(
                ProducerConfig.configDef().parse(config).get(ProducerConfig.BUFFER_MEMORY_CONFIG));
        // The producer can send nothing if a batch is larger than its buffer.
        config.putIfAbsent(ProducerConfig.BATCH_SIZE_CONFIG, (int) Math.min(BATCH_BYTES, buffer / 2));
        return config;
    }

    /**
     * A source's offset is committed once the broker confirms a write, so the write must outlive its leader. And only the
     * producer's own retries keep a key in order.
     */
    private static void makeDurableAndOrdered(Map<String, Object> config) {
        Map<String, Object> asked = ProducerConfig.configDef().parse(config);
        boolean leaderOnly = "1".equals(asked.get(ProducerConfig.ACKS_CONFIG));
        if (leaderOnly) {
            LOG.warn("Kedge writes with acks=all, not the application's acks=1, which can lose confirmed records");
        }
        // Kafka turns idempotence off for these. It stays off, since some clusters ask a further right for it.
        boolean idempotent = config.containsKey(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG)
                ? Boolean.TRUE.equals(asked.get(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG))
                : !leaderOnly && !Objects.equals(asked.get(ProducerConfig.RETRIES_CONFIG), 0);
        config.put(ProducerConfig.ACKS_CONFIG, "all");
        config.remove(ProducerConfig.RETRIES_CONFIG);
        if (!idempotent) {
            config.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, false);
            config.put(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1);
        }
    }

    /** For questions about what is read, which are asked with the consumers' rights. */
    Map<String, Object> readingAdminConfig() {
        return adminConfig(consumers.getConfigurationProperties());
    }

    /** For the topics that are written: the producers' connection, with the admin's rights if it is to the same place. */
    Map<String, Object> writingAdminConfig() {
        Map<String, Object> config = new HashMap<>(producers.getConfigurationProperties());
        if (serversOf(config).equals(serversOf(adminConfig))) {
            config.putAll(adminConfig);
        }
        return adminConfig(config);
    }

    /** For what the admin may not do. Whoever may write to a topic may also describe it. */
    Map<String, Object> producingAdminConfig() {
        return adminConfig(producers.getConfigurationProperties());
    }

    /** What any kind of client takes. Properties that Kafka does not know are kept, since security plug-ins read their own. */
    static Map<String, Object> connectionOf(Map<String, Object> client) {
        Map<String, Object> config = new HashMap<>(client);
        config.keySet()
                .removeIf(key -> (ConsumerConfig.configNames().contains(key)
                                || ProducerConfig.configNames().contains(key))
                        && !AdminClientConfig.configNames().contains(key));
        return config;
    }

    /** The login counts, since a hosted service may have many clusters at one address. */
    static boolean connectAlike(Map<String, Object> one, Map<String, Object> other) {
        return serversOf(one).equals(serversOf(other))
                && Stream.concat(one.keySet().stream(), other.keySet().stream())
                        .filter(key -> key.startsWith("sasl.") || key.startsWith("ssl."))
                        .allMatch(key -> Objects.equals(one.get(key), other.get(key)));
    }

    private Map<String, Object> adminConfig(Map<String, Object> client) {
        Map<String, Object> config = connectionOf(client);
        config.put(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, ADMIN_TIMEOUT_MILLIS);
        config.put(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, ADMIN_TIMEOUT_MILLIS);
        config.putIfAbsent(AdminClientConfig.RETRY_BACKOFF_MS_CONFIG, ADMIN_BACKOFF_MILLIS);
        config.remove(AdminClientConfig.RETRIES_CONFIG);
        return named(config, "admin");
    }

    static String serversOf(Map<String, Object> config) {
        Object servers = config.get(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG);
        return servers instanceof Collection<?> list
                ? list.stream().map(String::valueOf).collect(Collectors.joining(","))
                : String.valueOf(servers);
    }

    private Map<String, Object> named(Map<String, Object> config, String role) {
        config.put(CommonClientConfigs.CLIENT_ID_CONFIG, clientIdIn(config) + "-kedge-" + role);
        return config;
    }

    /** What the ids of its consumers start with. */
    public String consumerIdPrefix() {
        return clientIdIn(consumers.getConfigurationProperties());
    }

    private String clientIdIn(Map<String, Object> config) {
        return String.valueOf(config.getOrDefault(CommonClientConfigs.CLIENT_ID_CONFIG, name));
    }
}
