package dev.kedge.internal.assembly;

import dev.kedge.internal.binding.Declaration;
import dev.kedge.internal.binding.Declarations;
import dev.kedge.internal.binding.Expressions;
import dev.kedge.internal.binding.KafkaInput;
import dev.kedge.internal.binding.Publication;
import dev.kedge.internal.binding.Signature;
import dev.kedge.internal.binding.Types;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.engine.Engine;
import dev.kedge.internal.engine.Handler;
import dev.kedge.internal.engine.Sink;
import dev.kedge.internal.engine.Step;
import dev.kedge.internal.engine.TaskFactory;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Problems;
import dev.kedge.internal.kafka.Clients;
import dev.kedge.internal.kafka.Codecs;
import dev.kedge.internal.kafka.Kafka;
import dev.kedge.internal.kafka.KafkaSettings;
import dev.kedge.internal.kafka.KeyFormat;
import dev.kedge.internal.kafka.Subscription;
import dev.kedge.internal.kafka.TopicPattern;
import dev.kedge.internal.kafka.consumer.KafkaMessage;
import dev.kedge.internal.kafka.consumer.RecordReader;
import dev.kedge.internal.kafka.producer.RecordEncoder;
import dev.kedge.internal.spi.GroupSizes;
import dev.kedge.internal.spi.LetterStore;
import dev.kedge.internal.spi.OutboundRecord;
import dev.kedge.internal.spi.TransactionalLog;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.Ordered;

/** Supplies the feeds of Kafka spouts and the sinks of {@code @Publish}. */
public final class KafkaFeature implements Feature, GroupSizes, OutboxTargets, Ordered {

    private static final Logger LOG = LoggerFactory.getLogger(KafkaFeature.class);

    private final Kafka kafka;
    private final Expressions expressions;
    private volatile Map<String, SpoutGroup> spouts = Map.of();
    private volatile Map<Publication, KeyFormat> keyFormats = Map.of();

    public KafkaFeature(Kafka kafka, Expressions expressions) {
        this.kafka = kafka;
        this.expressions = expressions;
    }

    @Override
    public int getOrder() {
        return SUPPLY;
    }

    @Override
    public void check(TopologyDefinition definition, Problems problems) {
        Declarations declarations = definition.declarations();
        SubscriptionRules rules = new SubscriptionRules(declarations, kafka, problems);
        Map<String, SpoutGroup> found = new LinkedHashMap<>();
        for (Declaration spout : declarations.components()) {
            KafkaInput input = spout.kafka();
            try {
                if (input != null) {
                    SpoutGroup group = groupOf(spout.component(), input);
                    rules.check(group.subscription(), spout.component().where());
                    found.put(spout.name(), group);
                }
            } catch (IllegalArgumentException e) {
                problems.add(spout.component().where(), sentence(e));
            }
        }
        for (Publication publication : declarations.publications()) {
            try {
                kafka.writing(publication.producerFactory());
            } catch (IllegalArgumentException e) {
                problems.add(publication.edge().where(), sentence(e));
            }
        }
        spouts = found;
        kafka.useStoredNames(declarations.topology()::storedNameOf);
    }

    private static String sentence(IllegalArgumentException problem) {
        String text = String.valueOf(problem.getMessage());
        return text.endsWith(".") || text.endsWith("?") ? text : text + ".";
    }

    private SpoutGroup groupOf(Component spout, KafkaInput input) {
        kafka.reading(input.consumerFactory());
        boolean broadcast = spout.kind() == Component.Kind.BROADCAST_SPOUT;
        KafkaSettings settings = kafka.settings();
        String byDefault = defaultGroupOf(spout.storedName());
        String group = expressions.withPlaceholders(input.groupId());
        Subscription written = new Subscription(
                spout.name(),
                spout.storedName(),
                spout.parallelism(),
                input.consumerFactory(),
                input.topics(),
                input.topicPattern() == null ? null : new TopicPattern(input.topicPattern(), settings),
                broadcast ? null : group.isEmpty() ? byDefault : group,
                broadcast ? null : settings.topicOf(spout.storedName(), Subscription.REPLAY),
                spout.keyField() != null,
                Map.of());
        return SpoutGroup.of(written, byDefault, expressions, kafka);
    }

    private String defaultGroupOf(String storedName) {
        return kafka.settings().name() + "." + storedName;
    }

    /** Those of the application's spouts. */
    Collection<Subscription> subscriptions() {
        return spouts.values().stream().map(SpoutGroup::subscription).toList();
    }

    Subscription subscriptionOf(String spout) {
        return Objects.requireNonNull(spouts.get(spout), spout).subscription();
    }

    boolean hasDefaultGroup(String spout) {
        Subscription subscription = subscriptionOf(spout);
        return defaultGroupOf(subscription.storedName()).equals(subscription.groupId());
    }

    boolean shareGroup(String spout, String other) {
        return kafka.shareGroup(subscriptionOf(spout), subscriptionOf(other));
    }

    @Override
    public Size sizeOf(String spout) {
        return kafka.sizeOf(subscriptionOf(spout));
    }

    @Override
    public void attach(Engine engine, TopologyDefinition definition) {
        kafka.useCurrentNames(engine.topology()::currentNameOf);
        subscriptions().forEach(this::logCluster);
        PublishedKeys keys =
                new PublishedKeys(definition.declarations(), input -> kafka.reading(input.consumerFactory()));
        keyFormats = definition.declarations().publications().stream()
                .distinct()
                .collect(Collectors.toMap(
                        each -> each, each -> keys.formatOf(each, kafka.writing(each.producerFactory()))));
    }

    private void logCluster(Subscription spout) {
        Clients clients = kafka.reading(spout.consumerFactory());
        LOG.info(
                "'{}' reads {} from Kafka at {}{}",
                spout.spout(),
                spout.describe(),
                clients.readingServers(),
                spout.groupId() == null ? "" : ", in the group '" + spout.groupId() + "'");
        if (!clients.isOneCluster()) {
            LOG.warn(
                    "'{}' reads from {}, but the default producers write to {}. If those are two clusters, hops do not work and the"
                            + " spout's dead letters cannot be listed or replayed. Declare the second cluster's factory with"
                            + " @Bean(defaultCandidate = false), and name it in @Spout(consumerFactory)",
                    spout.spout(),
                    clients.readingServers(),
                    clients.writingServers());
        }
    }

    @Override
    public TaskFactory open(TaskFactory earlier, RunContext run) {
        run.onClose(kafka.open());
        return new ForwardingTaskFactory(earlier) {
            @Override
            public OfSpout<?> spout(Component spout, int task) {
                SpoutGroup group = spouts.get(spout.name());
                return group == null ? super.spout(spout, task) : spoutOf(group, task, run);
            }

            @Override
            public OfBolt bolt(Component bolt, int task) {
                Map<Edge, Handler> publishers = publishersOf(bolt, run);
                return publishers.isEmpty() ? super.bolt(bolt, task) : new OfBolt(publishers, List.of());
            }
        };
    }

    private TaskFactory.OfSpout<KafkaMessage> spoutOf(SpoutGroup group, int task, RunContext run) {
        Subscription subscription = group.subscription();
        String name = subscription.spout();
        KafkaInput input =
                Objects.requireNonNull(run.definition().declarations().get(name).kafka());
        Handler method = run.handler(name, input.read(), task);
        Step reader =
                kafka.reader(subscription, takes(input), run.invoker(name, input.read(), task)::invoke, method.retry());
        return new TaskFactory.OfSpout<>(
                kafka.feed(subscription, task, group.beforeJoining()),
                method.with(reader),
                run.definition().retry(name));
    }

    public static RecordReader.Takes takes(KafkaInput input) {
        return new RecordReader.Takes(
                input.keyType() == null ? null : Types.resolved(input.keyType()),
                Types.resolved(input.valueType()),
                input.takesNull(),
                input.keyDeserializer(),
                input.valueDeserializer(),
                input.read().where(),
                input.read().signature().parameters(Signature.Takes.PAYLOAD).get(0),
                input.read().signature().parameters(Signature.Takes.RECORD_PART));
    }

    public static RecordEncoder encoderOf(
            Publication publication, TopologyDefinition definition, KeyFormat keys, Codecs codecs) {
        String application = definition.settings().name();
        return new RecordEncoder(
                publication.topic(),
                definition.declarations().topology().streamOf(publication.edge()),
                publication.keyField(),
                keys,
                publication.serializer(),
                codecs,
                publication.idHeader()
                        ? tuple -> PublishedIds.headerOf(application, PublishedIds.requireStable(tuple, publication))
                        : null);
    }

    @Override
    public Function<Delivery, OutboundRecord> outboundOf(Publication publication, TopologyDefinition definition) {
        return encoderOf(publication, definition)::outbound;
    }

    private RecordEncoder encoderOf(Publication publication, TopologyDefinition definition) {
        return encoderOf(
                publication,
                definition,
                Objects.requireNonNull(keyFormats.get(publication)),
                kafka.codecsOf(publication.producerFactory()));
    }

    @Override
    public TransactionalLog logOf(Publication.Destination destination, String outbox) {
        return kafka.transactions(destination.producerFactory(), destination.topic(), outbox);
    }

    private Map<Edge, Handler> publishersOf(Component sink, RunContext run) {
        Declarations declarations = run.definition().declarations();
        Map<Edge, Handler> handlers = new HashMap<>();
        for (Publication publication : declarations.publications()) {
            Edge edge = publication.edge();
            if (edge.target().equals(sink.name()) && !publication.exactlyOnce()) {
                Sink publisher = kafka.publisher(
                        publication.producerFactory(), publication.topic(), encoderOf(publication, run.definition()));
                handlers.put(edge, Handler.of(publisher, run.definition().retry(edge.source())));
            }
        }
        return handlers;
    }

    @Override
    public Optional<LetterStore> lettersOf(String spout, TopologyDefinition definition) {
        if (!spouts.containsKey(spout) || subscriptionOf(spout).groupId() == null) {
            return Optional.empty();
        }
        KafkaInput input =
                Objects.requireNonNull(definition.declarations().get(spout).kafka());
        return Optional.of(kafka.lettersOf(subscriptionOf(spout), takes(input), definition.retry(spout, input.read())));
    }
}
