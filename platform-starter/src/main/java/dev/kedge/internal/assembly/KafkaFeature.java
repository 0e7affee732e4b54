package dev.kedge.internal.assembly;

import dev.kedge.internal.binding.Declaration;
import dev.kedge.internal.binding.Declarations;
import dev.kedge.internal.binding.KafkaInput;
import dev.kedge.internal.binding.Publication;
import dev.kedge.internal.binding.Types;
import dev.kedge.internal.engine.Engine;
import dev.kedge.internal.engine.Handler;
import dev.kedge.internal.engine.Sink;
import dev.kedge.internal.engine.Step;
import dev.kedge.internal.engine.TaskFactory;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Problems;
import dev.kedge.internal.kafka.Kafka;
import dev.kedge.internal.kafka.KafkaSettings;
import dev.kedge.internal.kafka.Subscription;
import dev.kedge.internal.kafka.consumer.KafkaMessage;
import dev.kedge.internal.kafka.consumer.RecordReader;
import dev.kedge.internal.spi.LetterStore;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.springframework.core.Ordered;

/** Supplies the feeds of Kafka spouts and the sinks of {@code @Publish}. */
public final class KafkaFeature implements Feature, Ordered {

    private final Kafka kafka;
    private volatile Map<String, Subscription> subscriptions = Map.of();

    public KafkaFeature(Kafka kafka) {
        this.kafka = kafka;
    }

    @Override
    public int getOrder() {
        return SUPPLY;
    }

    @Override
    public void check(TopologyDefinition definition, Problems problems) {
        Map<String, Subscription> found = new HashMap<>();
        for (Declaration spout : definition.declarations().components()) {
            KafkaInput input = spout.kafka();
            if (input != null) {
                Subscription subscription = subscriptionOf(spout.component(), input);
                checkTopics(
                        subscription,
                        found.values(),
                        problem -> problems.add(spout.component().where(), problem));
                found.put(spout.name(), subscription);
            }
        }
        subscriptions = found;
        kafka.useStoredNames(definition.declarations().topology()::storedNameOf);
    }

    /** Those of the application's spouts. */
    Collection<Subscription> subscriptions() {
        return subscriptions.values();
    }

    private Subscription subscriptionOf(Component spout, KafkaInput input) {
        boolean broadcast = spout.kind() == Component.Kind.BROADCAST_SPOUT;
        KafkaSettings settings = kafka.settings();
        return new Subscription(
                spout.name(),
                spout.storedName(),
                spout.parallelism(),
                input.topics().stream().distinct().toList(),
                broadcast
                        ? null
                        : Objects.requireNonNullElse(input.groupId(), settings.name() + "." + spout.storedName()),
                broadcast ? null : settings.topicOf(spout.storedName(), "-replay"),
                spout.keyField() != null,
                Map.of());
    }

    private static void checkTopics(Subscription spout, Collection<Subscription> earlier, Consumer<String> problems) {
        for (String topic : spout.topics()) {
            String deadLetters = Subscription.deadLetterTopicOf(topic);
            if (spout.topics().contains(deadLetters)) {
                problems.accept(("it reads '%s', where its own dead letters from '%s' go. Use"
                                + " TopologyOperations.replayDeadLetters, or another spout.")
                        .formatted(deadLetters, topic));
            }
            for (Subscription other : earlier) {
                if (spout.groupId() != null
                        && spout.groupId().equals(other.groupId())
                        && other.topics().contains(topic)) {
                    problems.accept(("it reads '%s' in the group '%s', as '%s' does, so each would get only some of"
                                    + " the records. Give it a groupId of its own.")
                            .formatted(topic, spout.groupId(), other.spout()));
                }
            }
        }
    }

    @Override
    public void attach(Engine engine, TopologyDefinition definition) {
        kafka.useCurrentNames(engine.topology()::currentNameOf);
    }

    @Override
    public TaskFactory open(TaskFactory earlier, RunContext run) {
        run.onClose(kafka.open());
        return new ForwardingTaskFactory(earlier) {
            @Override
            public OfSpout<?> spout(Component spout, int task) {
                Subscription subscription = subscriptions.get(spout.name());
                return subscription == null ? super.spout(spout, task) : spoutOf(subscription, task, run);
            }

            @Override
            public OfBolt bolt(Component bolt, int task) {
                Map<Edge, Handler> publishers = publishersOf(bolt, run);
                return publishers.isEmpty() ? super.bolt(bolt, task) : new OfBolt(publishers, List.of());
            }
        };
    }

    private TaskFactory.OfSpout<KafkaMessage> spoutOf(Subscription subscription, int task, RunContext run) {
        String name = subscription.spout();
        KafkaInput input =
                Objects.requireNonNull(run.definition().declarations().get(name).kafka());
        Handler method = run.handler(name, input.read(), task);
        Step reader = kafka.reader(name, takes(input), run.invoker(name, input.read(), task)::invoke, method.retry());
        return new TaskFactory.OfSpout<>(
                kafka.connections().feed(subscription, task),
                method.with(reader),
                run.definition().retry(name));
    }

    public static RecordReader.Takes takes(KafkaInput input) {
        return new RecordReader.Takes(
                input.keyType() == null ? null : Types.resolved(input.keyType()),
                Types.resolved(input.valueType()),
                input.takesNull(),
                input.keyDeserializer(),
                input.valueDeserializer());
    }

    private Map<Edge, Handler> publishersOf(Component sink, RunContext run) {
        Declarations declarations = run.definition().declarations();
        Map<Edge, Handler> handlers = new HashMap<>();
        for (Publication publication : declarations.publications()) {
            Edge edge = publication.edge();
            if (edge.target().equals(sink.name())) {
                Sink publisher = kafka.publisher(
                        publication.topic(),
                        declarations.topology().streamOf(edge),
                        publication.keyField(),
                        publication.serializer());
                handlers.put(edge, Handler.of(publisher, run.definition().retry(edge.source())));
            }
        }
        return handlers;
    }

    @Override
    public Optional<LetterStore> lettersOf(String spout, TopologyDefinition definition) {
        Subscription subscription = subscriptions.get(spout);
        if (subscription == null || subscription.groupId() == null) {
            return Optional.empty();
        }
        KafkaInput input =
                Objects.requireNonNull(definition.declarations().get(spout).kafka());
        return Optional.of(kafka.lettersOf(subscription, takes(input), definition.retry(spout, input.read())));
    }
}
