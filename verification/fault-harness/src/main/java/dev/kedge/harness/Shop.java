package dev.kedge.harness;

import dev.kedge.testbed.BootProcess;
import dev.kedge.testbed.ChildJvm;
import dev.kedge.testbed.KafkaBroker;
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
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A deployment of the packaged example: a broker and any number of replicas. Used by one scenario's thread. */
public final class Shop implements AutoCloseable {
    static final int PARTITIONS = 3;
    static final Path ROOT = Path.of(System.getProperty("kedge.root", ".")).normalize();

    private static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("harness.patience", 240));
    private static final Path JAR = ROOT.resolve("app-example/target/app-example.jar");
    private static final Path LOGS = ROOT.resolve("verification/fault-harness/target/logs");
    private static final int SIGTERM_STATUS = 128 + 15;

    private final Logger log;
    private final Path logs;
    private final KafkaBroker broker;
    private final Scratch data = Scratch.create("kedge-shop-");
    private final Map<String, String> properties = new HashMap<>();

    /** The replicas that ought to be alive. */
    private final List<BootProcess> replicas = new ArrayList<>();

    private int launched;

    /** A shop with the example's own settings, and so with its state in a file. */
    public Shop(String name, KafkaBroker.Builder broker) {
        this.log = LoggerFactory.getLogger(Shop.class.getName() + "." + name);
        this.logs = LOGS.resolve(name + LocalTime.now(ZoneOffset.UTC).format(DateTimeFormatter.ofPattern("-HHmmss")));
        this.broker =
                broker.property("num.partitions", Integer.toString(PARTITIONS)).start();
        List.of(Event.ORDERS, Event.REFUNDS).forEach(topic -> topics().create(topic, PARTITIONS));
        properties.put("spring.kafka.bootstrap-servers", this.broker.bootstrapServers());
        properties.put("shop.data-dir", data.path().toString());
        note("Logs are in " + logs);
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

    public KafkaBroker broker() {
        return broker;
    }

    public Topics topics() {
        return broker.topics();
    }

    /** The orders and refunds that are not yet committed. */
    public long lag() {
        return topics().lag("shop.orders", Event.ORDERS) + topics().lag("shop.refunds", Event.REFUNDS);
    }

    /** Starts a replica and waits until it is ready. */
    public BootProcess start() {
        return launch().awaitReady();
    }

    /** Starts a replica and returns at once. */
    public BootProcess launch() {
        List<String> jvmOptions = new ArrayList<>(ChildJvm.QUICK_START);
        jvmOptions.add("-Xmx512m");
        Path logFile = logs.resolve("replica-" + ++launched + ".log");
        BootProcess replica = BootProcess.start(JAR, Loopback.freePort(), properties, jvmOptions, logFile);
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
        });
        note(count + " members share the orders");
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
        broker.close();
        data.close();
    }

    private void requireReplicasAlive() {
        for (BootProcess replica : replicas) {
            if (!replica.jvm().isAlive()) {
                throw new AssertionError(
                        nameOf(replica) + " has died:\n" + replica.jvm().logTail());
            }
        }
    }

    private static String nameOf(BootProcess replica) {
        return String.valueOf(replica.jvm().logFile().getFileName()).replace(".log", "");
    }
}
