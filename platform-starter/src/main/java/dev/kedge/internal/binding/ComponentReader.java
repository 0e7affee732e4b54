package dev.kedge.internal.binding;

import dev.kedge.Bolt;
import dev.kedge.CustomGrouping;
import dev.kedge.Grouping;
import dev.kedge.Output;
import dev.kedge.Publish;
import dev.kedge.Source;
import dev.kedge.SourceEmitter;
import dev.kedge.Spout;
import dev.kedge.Windowed;
import dev.kedge.internal.binding.Operation.Role;
import dev.kedge.internal.binding.Signature.Takes;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Nullness;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** Reads one {@code @Spout} or {@code @Bolt} class. */
final class ComponentReader {

    private static final Pattern TOPIC = Pattern.compile("[A-Za-z0-9_.-]{1,249}");

    private final String beanName;
    private final Class<?> type;
    private final Attributes at;
    private final DeclarationReader.Sizing sizing;
    private final Map<Edge, Class<? extends CustomGrouping>> groupings;
    private final Outputs outputs = new Outputs();

    ComponentReader(
            String beanName,
            Class<?> type,
            Attributes at,
            DeclarationReader.Sizing sizing,
            Map<Edge, Class<? extends CustomGrouping>> groupings) {
        this.beanName = beanName;
        this.type = type;
        this.at = at;
        this.sizing = sizing;
        this.groupings = groupings;
    }

    Declaration read() {
        Spout spout = AnnotatedElementUtils.findMergedAnnotation(type, Spout.class);
        Bolt bolt = AnnotatedElementUtils.findMergedAnnotation(type, Bolt.class);
        at.require(spout == null || bolt == null, "it is both a @Spout and a @Bolt.");
        return spout == null ? bolt(Objects.requireNonNull(bolt)) : spout(spout);
    }

    private Declaration bolt(Bolt bolt) {
        String name = name(bolt.name());
        List<Operation> operations = new OperationReader(name, type, outputs, at, groupings).read();
        at.require(
                operations.stream()
                        .anyMatch(operation -> operation.role() == Role.HANDLER || operation.role() == Role.TICK),
                "a bolt needs a method with @Input or @Tick.");
        at.require(
                operations.stream().noneMatch(operation -> operation.role() == Role.READ),
                "@Read is for spouts; a bolt takes tuples with @Input.");
        Component component = new Component(
                name,
                storedName(name, bolt.formerly()),
                Component.Kind.BOLT,
                at.where(),
                sizing.parallelism(name, bolt.parallelism()),
                sizing.concurrency(name, bolt.concurrency()),
                outputs.finish(),
                null,
                null);
        return new Declaration(component, beanName, type, operations, at.retryPolicy(type), null, windowing());
    }

    private Declaration.@Nullable Windowing windowing() {
        Windowed windowed = AnnotatedElementUtils.findMergedAnnotation(type, Windowed.class);
        return windowed == null ? null : new WindowReader(windowed, at).read();
    }

    private Declaration spout(Spout spout) {
        String name = name(spout.name());
        List<Operation> operations = new OperationReader(name, type, outputs, at, groupings).read();
        operations.stream()
                .filter(operation -> operation.role() != Role.READ)
                .forEach(operation -> at.at(operation.signature().method())
                        .problem(operation.role().label() + " is for bolts, and this is a spout."));
        at.require(
                !AnnotatedElementUtils.hasAnnotation(type, Windowed.class),
                "@Windowed is for bolts, and this is a spout.");
        at.require(sizing.concurrency(name, 1) == 1, "a spout has no concurrency; raise its parallelism.");
        List<Operation> reads = operations.stream()
                .filter(operation -> operation.role() == Role.READ)
                .toList();
        KafkaInput kafka = null;
        if (spout.topics().length == 0 && spout.topicPattern().isEmpty()) {
            source(spout, reads);
        } else if (reads.size() == 1) {
            kafka = kafkaInput(spout, reads.get(0));
        } else {
            at.problem("a spout with topics needs exactly one @Read method, and has " + reads.size() + ".");
        }
        Component component = new Component(
                name,
                storedName(name, spout.formerly()),
                spout.broadcast() ? Component.Kind.BROADCAST_SPOUT : Component.Kind.SPOUT,
                at.where(),
                sizing.parallelism(name, spout.parallelism()),
                1,
                outputs.finish(),
                at.optionalText(spout.key()),
                at.optionalText(spout.eventTime()));
        return new Declaration(
                component.withTimeUnit(spout.eventTimeUnit()),
                beanName,
                type,
                reads,
                at.retryPolicy(type),
                kafka,
                null);
    }

    private void source(Spout spout, List<Operation> reads) {
        if (!Source.class.isAssignableFrom(type)) {
            at.problem("a spout must name its topics, or implement Source.");
            return;
        }
        at.require(
                reads.isEmpty()
                        && !spout.broadcast()
                        && spout.groupId().isEmpty()
                        && spout.consumerFactory().isEmpty()
                        && spout.keyDeserializer() == void.class
                        && spout.valueDeserializer() == void.class,
                "@Read, broadcast, groupId, consumerFactory and deserializers are for spouts with topics, and this is a Source.");
        Method next = ClassUtils.getMethod(type, "next", SourceEmitter.class);
        Output output = AnnotatedElementUtils.findMergedAnnotation(next, Output.class);
        outputs.declare(
                output == null ? next.getParameters()[0].getAnnotation(Output.class) : output,
                SignatureReader.typeArgument(ResolvableType.forClass(type).as(Source.class), at),
                at);
    }

    private @Nullable KafkaInput kafkaInput(Spout spout, Operation read) {
        at.require(!Source.class.isAssignableFrom(type), "it has topics and also implements Source; keep one.");
        List<String> topics =
                at.texts(spout.topics()).stream().distinct().map(this::topic).toList();
        Pattern pattern = at.optionalPattern("topicPattern", spout.topicPattern());
        at.require(topics.isEmpty() || pattern == null, "it has both topics and a topicPattern; keep one.");
        at.require(!topics.isEmpty() || pattern != null, "its topicPattern is empty.");
        Signature signature = read.signature();
        int index = signature.arguments().stream()
                .map(Signature.Argument::takes)
                .toList()
                .indexOf(Takes.PAYLOAD);
        if (index < 0) {
            at.at(signature.method()).problem("a @Read method must take the record's value, or the ConsumerRecord.");
            return null;
        }
        ResolvableType taken = signature.arguments().get(index).type();
        boolean record = taken.toClass() == ConsumerRecord.class;
        return new KafkaInput(
                topics,
                pattern,
                at.optionalText(spout.consumerFactory()),
                spout.groupId(),
                at.implementation("keyDeserializer", spout.keyDeserializer(), Deserializer.class),
                at.implementation("valueDeserializer", spout.valueDeserializer(), Deserializer.class),
                read,
                record ? taken.getGeneric(0) : null,
                record ? taken.getGeneric(1) : taken,
                record || Nullness.forParameter(signature.method().getParameters()[index]) == Nullness.NULLABLE);
    }

    List<Publication> publications(String component) {
        return AnnotatedElementUtils.findMergedRepeatableAnnotations(type, Publish.class).stream()
                .map(publish -> {
                    String topic = topic(at.text(publish.topic()));
                    String factory = at.optionalText(publish.producerFactory());
                    Edge edge = Edge.internal(
                            component,
                            at.text(publish.stream()),
                            Publication.sinkOf(topic, factory),
                            Grouping.INHERIT,
                            at.where() + " @Publish");
                    return new Publication(
                            edge,
                            topic,
                            factory,
                            at.optionalText(publish.key()),
                            at.implementation("serializer", publish.serializer(), Serializer.class),
                            publish.exactlyOnce(),
                            publish.idHeader());
                })
                .toList();
    }

    private String topic(String topic) {
        at.require(
                TOPIC.matcher(topic).matches() || Attributes.isUnresolved(topic),
                "the topic '" + topic + "' must be 1 to 249 letters, digits, '.', '_' or '-'.");
        return topic;
    }

    private String name(String given) {
        return Objects.requireNonNullElse(at.optionalText(given), StringUtils.uncapitalize(type.getSimpleName()));
    }

    private String storedName(String name, String formerly) {
        return Objects.requireNonNullElse(at.optionalText(formerly), name);
    }
}
