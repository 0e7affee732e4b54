package dev.kedge.internal.kafka.hop;

import dev.kedge.InvalidTopologyException;
import dev.kedge.RetryLaterException;
import dev.kedge.internal.codec.wire.FrameCodec;
import dev.kedge.internal.codec.wire.WireFormat;
import dev.kedge.internal.engine.Handler;
import dev.kedge.internal.engine.Progress;
import dev.kedge.internal.engine.RetryRules;
import dev.kedge.internal.engine.Sink;
import dev.kedge.internal.engine.TaskFactory;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.kafka.Kafka;
import dev.kedge.internal.kafka.Subscription;
import dev.kedge.internal.kafka.consumer.KafkaMessage;
import dev.kedge.internal.kafka.producer.TopicSpec;
import dev.kedge.internal.kafka.producer.TopicWriter;
import dev.kedge.internal.spi.ChangedInputs;
import dev.kedge.internal.spi.InTransit;
import dev.kedge.internal.spi.LetterStore;
import dev.kedge.internal.spi.Troubles;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.TopicConfig;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The hops of one topology across its runs, and the guards that hold whether or not it has any. Thread-safe. */
public final class Hops implements InTransit, Troubles {

    private static final Logger LOG = LoggerFactory.getLogger(Hops.class);

    /** Only trimming removes a record, so a backlog outlasts any outage. Small segments free the disk soon after. */
    private static final Map<String, String> TOPIC = Map.of(
            TopicConfig.CLEANUP_POLICY_CONFIG,
            TopicConfig.CLEANUP_POLICY_DELETE,
            TopicConfig.RETENTION_MS_CONFIG,
            "-1",
            TopicConfig.RETENTION_BYTES_CONFIG,
            "-1",
            TopicConfig.SEGMENT_BYTES_CONFIG,
            String.valueOf(64 << 20));

    /** The source's offset is committed on the strength of a hop's write, whatever the application asks of its own. */
    private static final Map<String, Object> PRODUCER = Map.of(
            ProducerConfig.ACKS_CONFIG,
            "all",
            ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG,
            true,
            ProducerConfig.RETRIES_CONFIG,
            Integer.MAX_VALUE,
            ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION,
            5,
            ProducerConfig.PARTITIONER_CLASS_CONFIG,
            HopPartitioner.class);

    private static final Duration BARRIER_PERIOD = Duration.ofMillis(50);
    private static final Duration READERS_PERIOD = Duration.ofSeconds(1);
    private static final int COMMITS_PER_CHECK = 5;
    private static final int COMMITS_PER_TRIM = 30;

    private final Kafka kafka;
    private final HopPlan plan;
    private final WireFormat format;
    private final ChangedInputs changed;
    private final boolean distributed;
    private final int partitions;
    private final HopBarriers barriers = new HopBarriers(System::currentTimeMillis);

    /** Whether the hops that this release reads have been searched, and no reader has had to wait since. */
    private final AtomicBoolean ownAreSound = new AtomicBoolean();

    private volatile @Nullable PeriodicChecks running;
    private volatile @Nullable UnreadHops unread;
    private volatile Map<Hop, AckGate> gates = Map.of();
    private volatile Map<Hop, CompactReaders> readers = Map.of();

    public Hops(
            Kafka kafka, HopPlan plan, WireFormat format, ChangedInputs changed, boolean distributed, int partitions) {
        this.kafka = kafka;
        this.plan = plan;
        this.format = format;
        this.changed = changed;
        this.distributed = distributed;
        this.partitions = partitions;
    }

    /** Those that this release writes and reads. */
    public List<Hop> active() {
        return distributed ? plan.hops() : List.of();
    }

    /**
     * Begins a run, within Kafka's. It ends when the result is closed, after the last commits.
     *
     * @param stateful the bolts that have a watermark
     * @param givesUp whether the application has a hop's reader dead-letter what it cannot read
     * @throws InvalidTopologyException if tuples would be stranded
     */
    public AutoCloseable open(
            Topology declared, Collection<Subscription> spouts, Collection<String> stateful, Predicate<Hop> givesUp) {
        Duration commitInterval = kafka.settings().commitInterval();
        PeriodicChecks checks = new PeriodicChecks(kafka.connections()::isReachable);
        Trimmer trimmer = new Trimmer(active(), kafka.connections().logins());
        gates = gatesOf(declared, spouts, stateful);
        readers = active().stream().collect(Collectors.toMap(hop -> hop, hop -> new CompactReaders(hop.topic())));
        if (distributed || !spouts.isEmpty()) {
            guard(checks, trimmer, givesUp, commitInterval.multipliedBy(COMMITS_PER_CHECK));
            // Without hops of its own, it waits only for what another release has left in some.
            checks.always(active().isEmpty() ? READERS_PERIOD : BARRIER_PERIOD, "follow its hops", () -> {
                gates.values().forEach(AckGate::advance);
                barriers.advance();
            });
        }
        if (!active().isEmpty()) {
            checks.every(READERS_PERIOD, "see which replicas read its hops", this::checkReaders);
            checks.every(
                    commitInterval.multipliedBy(COMMITS_PER_TRIM),
                    "trim its hop topics, so they grow",
                    () -> trimmer.trim(admin()));
        }
        List<Edge> needingToCross = new ArrayList<>(plan.partialBroadcasts());
        plan.hops().forEach(hop -> needingToCross.addAll(hop.edges()));
        SingleReplicaCheck solitude = new SingleReplicaCheck(declared, needingToCross, spouts);
        if (!distributed && solitude.matters()) {
            checks.watch(
                    commitInterval.multipliedBy(COMMITS_PER_CHECK),
                    "look for other replicas",
                    () -> solitude.check(kafka));
        }
        running = checks;
        return () -> {
            checks.close();
            unread = null;
            trimAtLast(trimmer);
        };
    }

    private Map<Hop, AckGate> gatesOf(Topology declared, Collection<Subscription> spouts, Collection<String> stateful) {
        Map<Hop, AckGate> made = new HashMap<>();
        for (Hop hop : active()) {
            Set<String> above = declared.namesAbove(hop.bolt());
            List<Subscription> feeding = spouts.stream()
                    .filter(spout -> spout.groupId() != null && above.contains(spout.spout()))
                    .toList();
            if (!feeding.isEmpty()
                    && stateful.stream()
                            .anyMatch(bolt -> declared.namesAbove(bolt).contains(hop.bolt()))) {
                made.put(hop, new AckGate(hop, feeding, () -> barriers.after(List.of(kafka.progressOf(hop.spout())))));
            }
        }
        return made;
    }

    private void checkReaders() {
        readers.forEach((hop, compact) -> {
            Members members = Members.of(admin(), hop.topic());
            compact.check(members);
            AckGate gate = gates.get(hop);
            if (gate != null) {
                gate.check(members, kafka::adminOf);
            }
        });
    }

    /**
     * Refuses to strand a backlog, and goes on looking for one in the hops that this release does not read. An
     * application starts without its broker, so then the search of those that it does read is made when that is back.
     */
    private void guard(PeriodicChecks checks, Trimmer trimmer, Predicate<Hop> givesUp, Duration period) {
        UnreadHops others = new UnreadHops(
                kafka.settings().name(),
                active(),
                bolt -> kafka.settings().topicOf(bolt, "-dlt"),
                this::admin,
                trimmer);
        StrandedBacklogs own = new StrandedBacklogs(
                active().stream().filter(givesUp.negate()).toList(),
                this::codec,
                hop -> kafka.browser(subscription(hop, 1)));
        ownAreSound.set(false);
        try {
            List<String> stranded = new ArrayList<>(others.backlogs());
            stranded.addAll(own.find(admin()));
            if (!stranded.isEmpty()) {
                throw new InvalidTopologyException(stranded);
            }
            ownAreSound.set(true);
            checkReaders();
        } catch (KafkaException | RetryLaterException e) {
            LOG.debug("Hops cannot be looked at yet", e);
        }
        unread = others;
        checks.watch(period, "look for hops with a backlog", () -> {
            List<String> stranded = new ArrayList<>(ownAreSound.get() ? List.of() : own.find(admin()));
            ownAreSound.set(stranded.isEmpty());
            stranded.addAll(others.check());
            return stranded;
        });
    }

    private void trimAtLast(Trimmer trimmer) {
        try {
            if (!active().isEmpty() && kafka.connections().isReachable()) {
                trimmer.trimFully(admin());
            }
        } catch (KafkaException e) {
            LOG.warn("The hop topics could not be trimmed at shutdown: {}", e.toString());
        }
    }

    /**
     * One task's sinks, in the order of the hop's edges.
     *
     * @param sizes gives what is told the bytes of each tuple
     */
    public List<Sink> senders(Hop hop, Function<Edge, IntConsumer> sizes) {
        TopicWriter writer = kafka.connections().writer(topicOf(hop), PRODUCER);
        writer.prepare();
        FrameCodec codec = codec(hop);
        Packer packer = new Packer(hop.topic(), writer);
        AckGate gate = gates.get(hop);
        CompactReaders compact = Objects.requireNonNull(readers.get(hop));
        return IntStream.range(0, hop.edges().size())
                .<Sink>mapToObj(input -> new HopSender(
                        hop,
                        input,
                        codec,
                        packer,
                        compact::areAll,
                        sizes.apply(hop.edges().get(input))))
                .map(sender -> gate == null ? sender : gate.around(sender))
                .toList();
    }

    /** One task of the hop's spout. */
    public TaskFactory.OfSpout<KafkaMessage> receiver(Hop hop, int task, int tasks, RetryRules retry) {
        return new TaskFactory.OfSpout<>(
                new HopFeed(kafka.connections()
                        .feed(subscription(hop, tasks), task, Parcel::unpack, new HopDeadLetters(hop, kafka)::write)),
                Handler.of(HopFeed.reader(codec(hop), () -> ownAreSound.set(false)), Handler.Mode.AUTO, retry),
                retry);
    }

    /** The dead letters of the hop's reading end. */
    public LetterStore lettersOf(Hop hop) {
        return new HopDeadLetters(hop, kafka).waiting(subscription(hop, 1), topicOf(hop), PRODUCER, () -> codec(hop));
    }

    @Override
    public CompletableFuture<Void> cleared(String component) {
        return barriers.after(plan.pathsTo(component).stream()
                .flatMap(bolt -> progressInto(bolt).stream())
                .toList());
    }

    /** A hop that this replica does not read counts too, since replicas of another release may be using it. */
    private Optional<Progress> progressInto(Component bolt) {
        return active().stream()
                .filter(hop -> hop.bolt().equals(bolt.name()))
                .map(hop -> kafka.progressOf(hop.spout()))
                .findFirst()
                .or(() -> Optional.ofNullable(unread).flatMap(others -> others.into(bolt.storedName())));
    }

    @Override
    public List<String> troubles() {
        PeriodicChecks checks = running;
        return checks == null ? List.of() : checks.troubles();
    }

    private TopicSpec topicOf(Hop hop) {
        return new TopicSpec(hop.topic(), partitions, TOPIC, null);
    }

    private Subscription subscription(Hop hop, int tasks) {
        Map<String, Object> consumer = Map.of(
                ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
                "earliest",
                ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG,
                false,
                ConsumerConfig.CLIENT_ID_CONFIG,
                kafka.reading(null).consumerIdPrefix() + CompactReaders.MARK);
        return new Subscription(
                hop.spout(), hop.storedSpout(), tasks, List.of(hop.topic()), hop.topic(), null, false, consumer);
    }

    private FrameCodec codec(Hop hop) {
        return format.open(hop.edges(), changed);
    }

    private Admin admin() {
        return kafka.connections().readingAdmin();
    }
}
