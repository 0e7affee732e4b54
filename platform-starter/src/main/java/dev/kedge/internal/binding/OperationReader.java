package dev.kedge.internal.binding;

import dev.kedge.Batch;
import dev.kedge.CustomGrouping;
import dev.kedge.Grouping;
import dev.kedge.Idempotent;
import dev.kedge.Input;
import dev.kedge.Join;
import dev.kedge.Output;
import dev.kedge.RateLimit;
import dev.kedge.Tick;
import dev.kedge.internal.binding.Operation.Role;
import dev.kedge.internal.binding.Signature.Takes;
import dev.kedge.internal.engine.Handler;
import dev.kedge.internal.engine.Rate;
import dev.kedge.internal.graph.Edge;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.Nullness;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Reads the annotated methods of one component. */
final class OperationReader {

    private static final int LARGEST_BATCH = 100_000;

    private static final Map<Role, Set<Takes>> ALLOWED = Map.of(
            Role.READ, Set.of(Takes.PAYLOAD, Takes.RECORD_PART, Takes.EMITTER, Takes.CONTEXT),
            Role.HANDLER, Set.of(Takes.values()),
            Role.TICK, Set.of(Takes.EMITTER, Takes.CONTEXT),
            Role.WINDOW_END, Set.of(Takes.PAYLOAD, Takes.EMITTER, Takes.CONTEXT),
            Role.ON_EXPIRE, Set.of(Takes.PAYLOAD, Takes.EMITTER, Takes.CONTEXT, Takes.STATE, Takes.STATE_MAP),
            Role.MERGE, Set.of(Takes.values()));

    private final String component;
    private final Class<?> type;
    private final SignatureReader signatures;
    private final Attributes atClass;
    private final Map<Edge, Class<? extends CustomGrouping>> groupings;

    /** @param groupings takes the class of each custom-grouped edge */
    OperationReader(
            String component,
            Class<?> type,
            Outputs outputs,
            Attributes atClass,
            Map<Edge, Class<? extends CustomGrouping>> groupings) {
        this.component = component;
        this.type = type;
        this.signatures = new SignatureReader(type, outputs);
        this.atClass = atClass;
        this.groupings = groupings;
    }

    /** In a fixed order, which reflection does not promise. */
    List<Operation> read() {
        List<Operation> operations = new ArrayList<>();
        MethodIntrospector.selectMethods(type, ReflectionUtils.USER_DECLARED_METHODS).stream()
                .sorted(Comparator.comparing(Method::getName).thenComparing(Method::toString))
                .forEach(method -> read(method, atClass.at(method)).ifPresent(operations::add));
        atClass.require(
                !AnnotatedElementUtils.hasAnnotation(type, RateLimit.class)
                        || operations.stream()
                                .anyMatch(operation -> operation.role().takesTuples()),
                "@RateLimit is for bolts. Put it on the bolt that makes the calls.");
        return operations;
    }

    private Optional<Operation> read(Method method, Attributes at) {
        Set<Input> inputs = AnnotatedElementUtils.findMergedRepeatableAnnotations(method, Input.class);
        List<Role> roles = Arrays.stream(Role.values())
                .filter(role -> role == Role.HANDLER
                        ? !inputs.isEmpty()
                        : AnnotatedElementUtils.hasAnnotation(method, role.annotation))
                .toList();
        Batch batch = AnnotatedElementUtils.findMergedAnnotation(method, Batch.class);
        Idempotent idempotent = AnnotatedElementUtils.findMergedAnnotation(method, Idempotent.class);
        at.require(
                !inputs.isEmpty() || (batch == null && idempotent == null),
                "@Batch and @Idempotent are for methods with @Input.");
        Join join = AnnotatedElementUtils.findMergedAnnotation(method, Join.class);
        at.require(
                join == null || inputs.size() == 2,
                "a @Join method needs exactly two @Inputs, and has %d. To join a stream with itself, emit it on two streams."
                        .formatted(inputs.size()));
        at.require(
                roles.stream().anyMatch(Role::takesTuples)
                        || !AnnotatedElementUtils.hasAnnotation(method, RateLimit.class),
                "@RateLimit is for a bolt's @Input, @WindowEnd and @OnExpire methods. Move the call into one of those.");
        if (roles.isEmpty()) {
            at.require(
                    method.getName().equals("next") || !AnnotatedElementUtils.hasAnnotation(method, Output.class),
                    "it has @Output, but nothing calls it; add @Input, @Read or @Tick.");
            return Optional.empty();
        }
        Role role = roles.get(0);
        at.require(
                roles.size() == 1,
                "it has " + roles.stream().map(Role::label).toList() + "; give each a method of its own.");
        at.require(!Modifier.isStatic(method.getModifiers()), "it is static, but each task calls its own instance.");
        Signature signature;
        if (role == Role.MERGE) {
            signature = signatures.readMerge(method, at);
        } else {
            signature = join == null ? signatures.read(method, batch != null, at) : signatures.readJoin(method, at);
        }
        List<Edge> edges = new ArrayList<>();
        inputs.forEach(input -> edges.add(edge(input, signature, edges.size(), at)));
        for (Signature.Argument argument : signature.arguments()) {
            at.require(
                    Objects.requireNonNull(ALLOWED.get(role)).contains(argument.takes()),
                    "a %s method cannot take %s."
                            .formatted(
                                    role.label(),
                                    argument.takes() == Takes.STATE
                                            ? "State"
                                            : argument.type().toClass().getSimpleName()));
        }
        Tick tick = AnnotatedElementUtils.findMergedAnnotation(method, Tick.class);
        Operation operation = new Operation(
                role,
                signature,
                List.copyOf(edges),
                inputs.stream().anyMatch(Input::manualAck),
                batch == null ? null : batching(batch, at),
                idempotent == null
                        ? null
                        : new Operation.Idempotency(
                                Objects.requireNonNullElse(at.optionalText(idempotent.name()), method.getName()),
                                at.texts(idempotent.value()),
                                at.optionalDuration("retention", idempotent.retention())),
                tick == null ? null : at.positive("the tick's period", tick.value()),
                at.retryPolicy(method),
                limit(method, role, at),
                join == null || inputs.size() != 2 ? null : joining(join, signature, at));
        at.require(
                !operation.manualAck() || inputs.stream().allMatch(Input::manualAck),
                "manualAck must be the same on all the inputs of a handler.");
        checkCombination(operation, at);
        at.require(
                signature.result().staged() || operation.manualAck() || !isAsync(method),
                "with @Async its call would count as done before it has run. Return a CompletableFuture, or drop @Async"
                        + " and raise the bolt's concurrency.");
        return Optional.of(operation);
    }

    private static Operation.Joining joining(Join join, Signature signature, Attributes at) {
        return new Operation.Joining(
                at.notNegative("within", join.within()),
                at.notNegative("lateness", join.lateness()),
                List.of(isNullable(signature, Takes.RIGHT), isNullable(signature, Takes.LEFT)),
                at.optionalText(join.unique()));
    }

    private static boolean isNullable(Signature signature, Takes side) {
        return signature.parameters(side).stream()
                .anyMatch(parameter -> Nullness.forMethodParameter(parameter) == Nullness.NULLABLE);
    }

    private Operation.@Nullable Limit limit(Method method, Role role, Attributes atMethod) {
        boolean own = AnnotatedElementUtils.hasAnnotation(method, RateLimit.class);
        AnnotatedElement owner = own ? method : type;
        RateLimit limit = AnnotatedElementUtils.findMergedAnnotation(owner, RateLimit.class);
        if (limit == null || !role.takesTuples()) {
            return null;
        }
        Attributes at = own ? atMethod : atClass;
        try {
            return new Operation.Limit(Rate.parse(at.text(limit.value())), owner);
        } catch (IllegalArgumentException e) {
            at.problem("@RateLimit " + e.getMessage() + ".");
            return null;
        }
    }

    private boolean isAsync(Method method) {
        return AnnotatedElementUtils.hasAnnotation(method, Async.class)
                || AnnotatedElementUtils.hasAnnotation(type, Async.class);
    }

    private static Handler.Batching batching(Batch batch, Attributes at) {
        at.require(
                batch.size() >= 1 && batch.size() <= LARGEST_BATCH,
                "the batch size is %d; it must be from 1 to %d.".formatted(batch.size(), LARGEST_BATCH));
        return new Handler.Batching(batch.size(), at.notNegative("maxWait", batch.maxWait()));
    }

    private static void checkCombination(Operation operation, Attributes at) {
        Signature signature = operation.signature();
        boolean durable = signature.keepsState() || operation.idempotency() != null;
        at.require(
                operation.role() != Role.TICK || !signature.result().staged(),
                "a @Tick method cannot return a CompletionStage.");
        at.require(
                operation.batching() == null || !durable,
                "a @Batch handler cannot have State or @Idempotent. Kedge already writes those in batches.");
        if (operation.manualAck()) {
            at.require(
                    signature.takes(Takes.TUPLE) || signature.takes(Takes.TUPLES),
                    "with manualAck it must take the Tuple, to ack it.");
            at.require(
                    !signature.result().staged(),
                    "with manualAck it cannot return a CompletionStage; use one or the other.");
            at.require(
                    !durable,
                    "with manualAck it cannot have State or @Idempotent, which commit when the call returns.");
        }
    }

    private Edge edge(Input input, Signature signature, int position, Attributes at) {
        List<String> groupBy = at.texts(input.groupBy());
        boolean custom = input.custom() != CustomGrouping.class;
        Grouping grouping = input.grouping();
        if (grouping == Grouping.INHERIT && custom) {
            grouping = Grouping.CUSTOM;
        } else if (grouping == Grouping.INHERIT && !groupBy.isEmpty()) {
            grouping = Grouping.FIELDS;
        }
        boolean keyed = grouping == Grouping.FIELDS || grouping == Grouping.PARTIAL_KEY;
        at.require(
                keyed != groupBy.isEmpty(),
                "the grouping " + grouping + (keyed ? " needs" : " takes no") + " groupBy.");
        at.require(
                custom == (grouping == Grouping.CUSTOM),
                "the grouping " + grouping + (custom ? " takes no" : " needs a") + " custom class.");
        Class<?> accepts = signature
                .typeOf(position == 0 ? Takes.LEFT : Takes.RIGHT)
                .or(() -> signature.typeOf(Takes.PAYLOAD))
                .or(() -> signature.typeOf(Takes.PAYLOADS))
                .<Class<?>>map(payload -> ClassUtils.resolvePrimitiveIfNecessary(payload.toClass()))
                .orElse(Object.class);
        Edge edge = new Edge(
                at.text(input.from()),
                at.text(input.stream()),
                component,
                grouping,
                groupBy,
                input.local(),
                accepts,
                signature.keepsState(),
                at.where(),
                null);
        if (custom) {
            groupings.put(edge, input.custom());
        }
        return edge;
    }
}
