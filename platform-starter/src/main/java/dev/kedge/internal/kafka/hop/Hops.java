package dev.kedge.internal.kafka.hop;

import dev.kedge.InvalidTopologyException;
import dev.kedge.internal.codec.FrameCodec;
import dev.kedge.internal.codec.WireFormat;
import dev.kedge.internal.engine.Handler;
import dev.kedge.internal.engine.InTransit;
import dev.kedge.internal.engine.Parts;
import dev.kedge.internal.engine.RetryRules;
import dev.kedge.internal.engine.Sink;
import dev.kedge.internal.engine.Troubles;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.kafka.Kafka;
import dev.kedge.internal.kafka.KafkaMessage;
import dev.kedge.internal.kafka.ReplayRoute;
import dev.kedge.internal.kafka.Subscription;
import dev.kedge.internal.kafka.TopicSpec;
import dev.kedge.internal.kafka.TopicWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.ObjIntConsumer;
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

    private static final Map<String, Object> CONSUMER = Map.of(
            ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest", ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);

    private static final Duration BARRIER_PERIOD = Duration.ofMillis(50);
    private static final int COMMITS_PER_CHECK = 5;
    private static final int COMMITS_PER_TRIM = 30;

    private final Kafka kafka;
    private final HopPlan plan;
    private final WireFormat format;
    private final boolean distributed;
    private final int partitions;
    private final Barriers barriers = new Barriers(System::currentTimeMillis);

    private volatile @Nullable Upkeep upkeep;

    public Hops(Kafka kafka, HopPlan plan, WireFormat format, boolean distributed, int partitions) {
        this.kafka = kafka;
        this.plan = plan;
        this.format = format;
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
     * @throws InvalidTopologyException if tuples would be stranded
     */
    public AutoCloseable open(Topology declared, Collection<Subscription> spouts) {
        Duration commitInterval = kafka.settings().commitInterval();
        Upkeep chores = new Upkeep(kafka::isReachable);
        if (!spouts.isEmpty() || !active().isEmpty()) {
            refuseStrandedBacklogs(chores, commitInterval.multipliedBy(COMMITS_PER_CHECK));
        }
        Trimmer trimmer = new Trimmer(active(), kafka.connections().logins());
        if (!active().isEmpty()) {
            chores.every(BARRIER_PERIOD, "follow its hops", barriers::advance);
            chores.every(
                    commitInterval.multipliedBy(COMMITS_PER_TRIM),
                    "trim its hop topics, so they grow",
                    () -> trimmer.trim(admin()));
        }
        List<Edge> needingToCross = new ArrayList<>(plan.partialBroadcasts());
        plan.hops().forEach(hop -> needingToCross.addAll(hop.edges()));
        Solitude solitude = new Solitude(declared, needingToCross, spouts);
        if (!distributed && solitude.matters()) {
            chores.watch(
                    commitInterval.multipliedBy(COMMITS_PER_CHECK),
                    "look for other replicas",
                    () -> solitude.check(admin()));
        }
        upkeep = chores;
        return () -> {
            chores.close();
            trimAtLast(trimmer);
        };
    }

    /** An application starts without its broker, so then the search is made when the broker is back. */
    private void refuseStrandedBacklogs(Upkeep chores, Duration period) {
        StrandedBacklogs backlogs = new StrandedBacklogs(
                kafka.settings().name(), active(), this::codec, hop -> kafka.browser(subscription(hop, 1)));
        try {
            List<String> stranded = backlogs.find(admin());
            if (!stranded.isEmpty()) {
                throw new InvalidTopologyException(stranded);
            }
        } catch (KafkaException e) {
            LOG.debug("Hops with a backlog cannot be looked for yet", e);
            AtomicBoolean none = new AtomicBoolean();
            chores.watch(period, "look for hops with a backlog", () -> {
                List<String> stranded = none.get() ? List.of() : backlogs.find(admin());
                none.set(stranded.isEmpty());
                return stranded;
            });
        }
    }

    private void trimAtLast(Trimmer trimmer) {
        try {
            if (!active().isEmpty() && kafka.isReachable()) {
                trimmer.trimFully(admin());
            }
        } catch (KafkaException e) {
            LOG.warn("The hop topics could not be trimmed at shutdown: {}", e.toString());
        }
    }

    /**
     * One task's sinks, in the order of the hop's edges.
     *
     * @param sizes is told the bytes of each tuple
     */
    public List<Sink> senders(Hop hop, ObjIntConsumer<Edge> sizes) {
        TopicWriter writer = kafka.connections().writer(topicOf(hop), PRODUCER);
        writer.prepare();
        FrameCodec codec = codec(hop);
        Packer packer = new Packer(hop.topic(), writer);
        return IntStream.range(0, hop.edges().size())
                .<Sink>mapToObj(input -> new HopSender(hop, input, codec, packer, sizes))
                .toList();
    }

    /** One task of the hop's spout. */
    public Parts.OfSpout<KafkaMessage> receiver(Hop hop, int task, int tasks, RetryRules retry) {
        return new Parts.OfSpout<>(
                new HopFeed(kafka.connections()
                        .feed(subscription(hop, tasks), task, Parcel::unpack, new HopLetters(hop, kafka)::write)),
                Handler.of(HopFeed.reader(codec(hop)), Handler.Mode.AUTO, retry),
                retry);
    }

    /** Writes the far side's dead letters to the hop again, so that each goes to the replica that has its key. */
    public long replayDeadLetters(Hop hop) {
        return kafka.replayDeadLetters(
                subscription(hop, 1),
                new ReplayRoute(
                        List.of(kafka.letterTopicOf(hop.bolt())),
                        topicOf(hop),
                        PRODUCER,
                        new HopLetters(hop, kafka)::recordOf));
    }

    @Override
    public CompletableFuture<Void> cleared(String component) {
        List<Hop> above = distributed ? plan.above(component) : List.of();
        return barriers.after(
                above.stream().map(hop -> kafka.progressOf(hop.spout())).toList());
    }

    @Override
    public List<String> troubles() {
        Upkeep chores = upkeep;
        return chores == null ? List.of() : chores.troubles();
    }

    private TopicSpec topicOf(Hop hop) {
        return new TopicSpec(hop.topic(), partitions, TOPIC, null);
    }

    private static Subscription subscription(Hop hop, int tasks) {
        return new Subscription(hop.spout(), tasks, List.of(hop.topic()), hop.topic(), null, false, CONSUMER);
    }

    private FrameCodec codec(Hop hop) {
        return format.open(hop.edges());
    }

    private Admin admin() {
        return kafka.connections().readingAdmin();
    }
}
