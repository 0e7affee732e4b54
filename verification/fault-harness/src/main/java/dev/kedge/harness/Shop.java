package dev.kedge.harness;

import dev.kedge.testbed.BootProcess;
import dev.kedge.testbed.ChildJvm;
import dev.kedge.testbed.DatabaseProduct;
import dev.kedge.testbed.KafkaBroker;
import dev.kedge.testbed.KafkaCluster;
import dev.kedge.testbed.Loopback;
import dev.kedge.testbed.Scratch;
import dev.kedge.testbed.Topics;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.NewTopic;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A deployment of the packaged example: Kafka and any number of replicas. Used by one scenario's thread. */
public final class Shop implements AutoCloseable {
    static final int PARTITIONS = 3;

    /** That of the scenarios whose state is not in H2. */
    static final DatabaseProduct DATABASE = DatabaseProduct.named(System.getProperty("harness.database", "postgresql"));

    static final Path ROOT = Path.of(System.getProperty("kedge.root", ".")).normalize();

    private static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("harness.patience", 240));
    private static final Path JAR = path("harness.jar", "app-example/target/app-example.jar");
    private static final Path LOGS = path("harness.logs", "verification/fault-harness/target/logs");
    private static final String HOP_PREFIX = "shop.__hop.";
    private static final int SIGTERM_STATUS = 128 + 15;

    private final Logger log;
    private final Path logs;
    private final KafkaCluster cluster;
    private final Scratch data = Scratch.create("kedge-shop-");
    private final Map<String, String> properties = new HashMap<>();

    /** The replicas that ought to be alive. */
    private final List<BootProcess> replicas = new ArrayList<>();

    private int launched;

    /** A shop with the example's own settings, and so with its state in a file. */
    public Shop(String name, KafkaBroker.Builder broker) {
        this(
                name,
                KafkaCluster.of(broker.property("num.partitions", Integer.toString(PARTITIONS))
                        .start()));
    }

    /** Closing the shop closes the cluster. */
    public Shop(String name, KafkaCluster cluster) {
        this.log = LoggerFactory.getLogger(Shop.class.getName() + "." + name);
        this.logs = LOGS.resolve(name + LocalTime.now(ZoneOffset.UTC).format(DateTimeFormatter.ofPattern("-HHmmss")));
        this.cluster = cluster;
        List.of(Event.ORDERS, Event.REFUNDS).forEach(this::createSource);
        properties.put("spring.kafka.bootstrap-servers", cluster.bootstrapServers());
        properties.put("shop.data-dir", data.path().toString());
        note("Logs are in " + logs);
    }

    /** Whether the scenarios on {@link #DATABASE} should run. */
    static boolean hasDatabase() {
        return DATABASE.available();
    }

    /** Sets a property of the replicas started from now on. */
    public Shop with(String property, String value) {
        properties.put(property, value);
        return this;
    }

    /**
     * Keeps partitions from going idle. A month of events is sent in seconds, with pauses for faults; a partition that
     * went idle in a pause would rightly have late events after it. {@link Traffic#finish} closes the last windows.
     */
    public Shop withoutIdleTimeout() {
        return with("kedge.idle-timeout", "1h");
    }

    /** Lets the group give up on a dead replica in seconds. */
    public Shop withShortSessions() {
        return with("spring.kafka.consumer.properties.session.timeout.ms", "6000")
                .with("spring.kafka.consumer.properties.heartbeat.interval.ms", "500");
    }

    /** Shares the work among replicas, through hops that have no more partitions than a test needs. */
    public Shop distributedOn(String jdbcUrl) {
        return with("spring.datasource.url", jdbcUrl)
                .with("kedge.distributed", "true")
                .with("kedge.hops.partitions", Integer.toString(2 * PARTITIONS));
    }

    public KafkaCluster cluster() {
        return cluster;
    }

    /** The first broker, which in most scenarios is the only one. */
    public KafkaBroker broker() {
        return cluster.brokers().get(0);
    }

    public Topics topics() {
        return cluster.topics();
    }

    /** The orders, refunds and hop records that are not yet committed. */
    public long lag() {
        return groups().entrySet().stream()
                .mapToLong(read -> topics().lag(read.getValue(), read.getKey()))
                .sum();
    }

    /** The consumer group of each source and hop topic, from upstream to downstream. */
    public Map<String, String> groups() {
        Map<String, String> groups = new LinkedHashMap<>();
        List.of(Event.ORDERS, Event.REFUNDS).forEach(topic -> groups.put(topic, "shop." + topic));
        topics().names().stream()
                .filter(topic -> topic.startsWith(HOP_PREFIX))
                .sorted()
                .forEach(hop -> groups.put(hop, hop));
        return groups;
    }

    /** Starts a replica and waits until it is ready. */
    public BootProcess start() {
        return launch().awaitReady();
    }

    /** Starts a replica and returns at once. */
    public BootProcess launch() {
        return launch(JAR);
    }

    /** Starts a replica from another build of the example, and returns at once. */
    public BootProcess launch(Path jar) {
        List<String> jvmOptions = new ArrayList<>(ChildJvm.QUICK_START);
        jvmOptions.add("-Xmx" + System.getProperty("harness.heap", "512m"));
        Path logFile = logs.resolve("replica-" + ++launched + ".log");
        BootProcess replica = BootProcess.start(jar, Loopback.freePort(), properties, jvmOptions, logFile);
        replicas.add(replica);
        note("Started " + nameOf(replica));
        return replica;
    }

    /** Sends SIGKILL. */
    public void kill(BootProcess replica) {
        replicas.remove(replica);
        replica.jvm().kill();
        note("Killed " + nameOf(replica));
    }

    /** Sends SIGTERM, and waits for a clean exit. */
    public void terminate(BootProcess replica) {
        replicas.remove(replica);
        int status = replica.jvm().terminate(PATIENCE);
        if (status != SIGTERM_STATUS) {
            throw new AssertionError(nameOf(replica) + " left with status " + status + " on SIGTERM");
        }
        note("Terminated " + nameOf(replica));
    }

    /** Waits until the orders' partitions are shared among exactly so many consumers, doing something meanwhile. */
    public void awaitMembers(int count, Runnable meanwhile) {
        await(count + " members to share the orders", () -> {
            meanwhile.run();
            return ordersAreSharedBy(count);
        });
        note(count + " members share the orders");
    }

    boolean ordersAreSharedBy(int count) throws ExecutionException, InterruptedException {
        ConsumerGroupDescription group = topics().admin()
                .describeConsumerGroups(Set.of("shop.orders"))
                .all()
                .get()
                .values()
                .iterator()
                .next();
        List<Integer> shares = group.members().stream()
                .map(member -> member.assignment().topicPartitions().size())
                .toList();
        return shares.size() == count
                && !shares.contains(0)
                && shares.stream().mapToInt(Integer::intValue).sum() == PARTITIONS;
    }

    /** Waits for a condition, and fails at once if a replica dies meanwhile. */
    public void await(String what, Callable<Boolean> condition) {
        waiting(what).until(condition);
    }

    /** As {@link #await}, for conditions that are assertions. */
    public ConditionFactory waiting(String what) {
        return Awaitility.await(what + " (logs: " + logs + ")")
                .atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(200))
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .failFast(this::requireReplicasAlive);
    }

    /** Adds a line to the scenario's timeline. */
    public void note(String what) {
        log.info("{}", what);
    }

    @Override
    public void close() {
        replicas.forEach(BootProcess::close);
        cluster.close();
        data.close();
    }

    /** With as many replicas as the cluster gives a topic by default. */
    private void createSource(String topic) {
        topics().admin()
                .createTopics(List.of(new NewTopic(topic, Optional.of(PARTITIONS), Optional.empty())))
                .all()
                .toCompletionStage()
                .toCompletableFuture()
                .join();
        topics().endOffsets(topic);
    }

    private static Path path(String property, String otherwise) {
        return ROOT.resolve(System.getProperty(property, otherwise));
    }

    private void requireReplicasAlive() {
        for (BootProcess replica : replicas) {
            if (!replica.jvm().isAlive()) {
                throw new AssertionError(
                        nameOf(replica) + " has died:\n" + replica.jvm().logTail());
            }
        }
    }

    static String nameOf(BootProcess replica) {
        return String.valueOf(replica.jvm().logFile().getFileName()).replace(".log", "");
    }
}
