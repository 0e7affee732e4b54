package dev.kedge.internal.binding;

import dev.kedge.Grouping;
import dev.kedge.internal.binding.Operation.Role;
import dev.kedge.internal.binding.Signature.Takes;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Problems;
import dev.kedge.internal.graph.Topology;
import java.math.BigInteger;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.springframework.util.ClassUtils;

/** What a bolt with a {@code @Join} must satisfy. */
record JoinRules(Declaration bolt, Topology topology, Problems problems) {

    private static final Set<Takes> ALLOWED = Set.of(Takes.LEFT, Takes.RIGHT, Takes.EMITTER, Takes.CONTEXT);
    private static final Set<Class<?>> WHOLE_NUMBERS = Set.of(Integer.class, Short.class, Byte.class, BigInteger.class);

    void check() {
        bolt.join().ifPresent(join -> {
            checkMethod(join);
            checkKeys(join);
            checkUnique(join);
            if (bolt.windowing() != null) {
                problems.add(
                        join.where(), "a @Windowed bolt cannot have a @Join. Give the join's results to another bolt.");
            }
            for (Operation other : bolt.operations()) {
                if (!other.equals(join) && other.role() != Role.TICK) {
                    problems.add(
                            other.where(),
                            "a bolt with a @Join can have no other "
                                    + other.role().label() + " method. Move it to another bolt.");
                }
            }
        });
    }

    private void checkMethod(Operation join) {
        Signature signature = join.signature();
        if (!signature.takes(Takes.RIGHT)
                || !signature.arguments().stream().allMatch(each -> ALLOWED.contains(each.takes()))) {
            problems.add(
                    join.where(),
                    "a @Join method takes a payload of each input, in their order, and beside those only Emitters and a TaskContext.");
        }
        if (join.idempotency() != null || signature.result().staged()) {
            problems.add(
                    join.where(),
                    "a @Join method is called for many pairs at once, so it cannot be @Idempotent or return a CompletionStage."
                            + " Emit the pair, and do that work in the next bolt.");
        }
        for (Takes side : List.of(Takes.LEFT, Takes.RIGHT)) {
            if (signature.parameters(side).stream().anyMatch(each -> each.getParameterType() == Optional.class)) {
                problems.add(join.where(), "for an outer join, mark the parameter @Nullable instead of Optional.");
            }
        }
    }

    private void checkUnique(Operation join) {
        Operation.Joining joining = Objects.requireNonNull(join.joining());
        if (joining.unique() != null
                && join.edges().stream().filter(joining::isUnique).count() != 1) {
            problems.add(
                    join.where(),
                    "unique is '%s', but must name just one of the inputs, by its from or its stream."
                            .formatted(joining.unique()));
        }
    }

    private void checkKeys(Operation join) {
        Edge left = join.edges().get(0);
        Edge right = join.edges().get(1);
        if (left.grouping() != right.grouping()
                || (left.grouping() != Grouping.FIELDS && left.grouping() != Grouping.GLOBAL)) {
            problems.add(join.where(), "a @Join needs groupBy on both inputs, or the grouping GLOBAL on both.");
        } else if (left.groupBy().size() != right.groupBy().size()) {
            problems.add(
                    join.where(),
                    "its keys %s and %s have different numbers of fields, so none would match."
                            .formatted(left.groupBy(), right.groupBy()));
        } else {
            for (int i = 0; i < left.groupBy().size(); i++) {
                Class<?> one = keyType(left, i);
                Class<?> other = keyType(right, i);
                if (!one.isAssignableFrom(other) && !other.isAssignableFrom(one)) {
                    problems.add(
                            join.where(),
                            "the key '%s' is a %s and the key '%s' a %s, so none would match. Convert one in the spout or bolt before."
                                    .formatted(
                                            left.groupBy().get(i),
                                            one.getSimpleName(),
                                            right.groupBy().get(i),
                                            other.getSimpleName()));
                }
            }
        }
    }

    /** That of the {@linkplain Keys canonical} key, or Object for a field that is reported elsewhere. */
    private Class<?> keyType(Edge edge, int field) {
        Class<?> type = DeclarationReader.streamOf(topology, edge)
                .flatMap(stream -> stream.fields().find(edge.groupBy().get(field)))
                .<Class<?>>map(found -> ClassUtils.resolvePrimitiveIfNecessary(found.type()))
                .orElse(Object.class);
        if (CharSequence.class.isAssignableFrom(type)) {
            return String.class;
        }
        if (List.class.isAssignableFrom(type) || (type.isArray() && type != byte[].class)) {
            return List.class;
        }
        return WHOLE_NUMBERS.contains(type) ? Long.class : type;
    }
}
