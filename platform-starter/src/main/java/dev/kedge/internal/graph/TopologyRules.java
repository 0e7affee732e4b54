package dev.kedge.internal.graph;

import dev.kedge.Grouping;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Currency;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** What a topology must satisfy, as the application declared it. */
public final class TopologyRules {

    /** Each task has a thread, and each pair of connected tasks has a buffer. */
    public static final int MAX_PARALLELISM = 256;

    public static final int MAX_CONCURRENCY = 10_000;

    /** Names become parts of group ids, topics, thread names and tuple ids. */
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_.-]{1,100}");

    private static final Set<Grouping> ONE_TASK_PER_KEY = Set.of(Grouping.INHERIT, Grouping.FIELDS, Grouping.GLOBAL);

    private final Topology topology;
    private final Problems problems;

    private TopologyRules(Topology topology, Problems problems) {
        this.topology = topology;
        this.problems = problems;
    }

    public static void check(Topology topology, Problems problems) {
        TopologyRules rules = new TopologyRules(topology, problems);
        topology.components().forEach(rules::checkComponent);
        topology.edges().forEach(rules::checkEdge);
        rules.checkCycles();
    }

    /** For Kedge's own components, which are added after the check. */
    public static void checkParallelism(int tasks, String where, Problems problems) {
        checkRange("parallelism", tasks, MAX_PARALLELISM, where, problems);
    }

    /** Notes a problem unless the stream has the field, and the field's type compares by content. */
    public static void checkKeyField(Stream stream, String field, String where, Problems problems) {
        Optional<Fields.Field> found = stream.fields().find(field);
        if (found.isEmpty()) {
            problems.add(
                    where,
                    "stream '%s' has no field '%s'.%s"
                            .formatted(
                                    stream.name(),
                                    field,
                                    Problems.suggest(field, stream.fields().namesBeside(field))));
        } else if (comparesByIdentity(found.get().type())) {
            problems.add(
                    where,
                    "the field '%s' cannot be a key, because %s has no equals method."
                            .formatted(field, found.get().type().getSimpleName()));
        } else {
            KeyNotation.find(found.get().genericType())
                    .ifPresent(advice -> problems.warn(where, "the key field '%s' holds %s".formatted(field, advice)));
        }
    }

    private static boolean comparesByIdentity(Class<?> type) {
        // There is one instance of each currency.
        if (type == Object.class
                || type == Currency.class
                || Modifier.isAbstract(type.getModifiers())
                || CharSequence.class.isAssignableFrom(type)) {
            return false;
        }
        return Arrays.stream(type.getMethods())
                .anyMatch(method -> method.getName().equals("equals") && method.getDeclaringClass() == Object.class);
    }

    private void checkComponent(Component component) {
        String where = component.where();
        if (component.kind() != Component.Kind.SINK) {
            checkName("name", component.name(), where);
        }
        Component first = topology.component(component.name());
        if (topology.components().stream()
                        .filter(each -> each.name().equals(component.name()))
                        .count()
                > 1) {
            problems.add(
                    where,
                    "the name '%s' is used more than once, first by %s.".formatted(component.name(), first.where()));
        }
        if (component.isRenamed()) {
            checkFormerName(component);
        }
        checkParallelism(component.parallelism(), where, problems);
        checkRange("concurrency", component.concurrency(), MAX_CONCURRENCY, where, problems);
        component.streams().forEach(stream -> checkName("stream name", stream.name(), where));
        String keyField = component.keyField();
        if (keyField != null) {
            streamsWith(component, "key", keyField).forEach(stream -> checkKeyField(stream, keyField, where, problems));
        }
        checkEventTime(component);
    }

    private void checkEventTime(Component spout) {
        String field = spout.timeField();
        boolean hasNumber = false;
        for (Stream stream : field == null ? List.<Stream>of() : streamsWith(spout, "eventTime", field)) {
            Class<?> type = stream.fields().get(Objects.requireNonNull(field)).type();
            hasNumber |= !EventTimes.isMoment(type);
            if (!EventTimes.canHold(type, spout.timeUnit())) {
                problems.add(
                        spout.where(),
                        "the eventTime field '%s' is a %s; it must be %s."
                                .formatted(field, type.getSimpleName(), EventTimes.TYPES));
            }
        }
        if (!hasNumber && spout.timeUnit() != TimeUnit.MILLISECONDS) {
            problems.add(
                    spout.where(), "eventTimeUnit is for an eventTime field that holds a number, and it has none.");
        }
    }

    private void checkFormerName(Component renamed) {
        String former = renamed.storedName();
        checkName("former name", former, renamed.where());
        for (Component other : topology.components()) {
            if (other.name().equals(former)) {
                problems.add(
                        renamed.where(),
                        "it was formerly '%s', but %s still has that name. A former name stays in use, so no other component can have it."
                                .formatted(former, other.where()));
            } else if (other.storedName().equals(former) && !other.name().equals(renamed.name())) {
                problems.add(
                        renamed.where(),
                        "it was formerly '%s', and so was %s. Only one of them can keep what that name holds."
                                .formatted(former, other.where()));
            }
        }
    }

    private List<Stream> streamsWith(Component spout, String attribute, String field) {
        List<Stream> having = spout.streams().stream()
                .filter(stream -> stream.fields().find(field).isPresent())
                .toList();
        if (having.isEmpty()) {
            List<String> known = spout.streams().stream()
                    .flatMap(stream -> stream.fields().namesBeside(field).stream())
                    .toList();
            problems.add(
                    spout.where(),
                    "%s names '%s', which is no field of what the spout emits.%s"
                            .formatted(attribute, field, Problems.suggest(field, known)));
        }
        return having;
    }

    private void checkName(String what, String name, String where) {
        if (name.startsWith(Component.INTERNAL_PREFIX)) {
            problems.add(where, "the %s '%s' starts with '__', which is kept for Kedge.".formatted(what, name));
        } else if (!NAME.matcher(name).matches()) {
            problems.add(where, "the %s '%s' must be 1 to 100 letters, digits, '.', '_' or '-'.".formatted(what, name));
        }
    }

    private static void checkRange(String what, int value, int max, String where, Problems problems) {
        if (value < 1 || value > max) {
            problems.add(where, "%s is %d; it must be from 1 to %d.".formatted(what, value, max));
        }
    }

    private void checkEdge(Edge edge) {
        String where = edge.where();
        if (edge.stateful() && !ONE_TASK_PER_KEY.contains(edge.grouping())) {
            problems.add(
                    where,
                    "State needs each key on one task, so its input must be INHERIT, FIELDS or GLOBAL, not "
                            + edge.grouping() + ".");
        }
        if (topology.inputsOf(edge.target()).stream()
                        .filter(other -> other.source().equals(edge.source())
                                && other.stream().equals(edge.stream()))
                        .count()
                > 1) {
            problems.add(
                    where,
                    "stream '%s' of '%s' is taken more than once; keep one.".formatted(edge.stream(), edge.source()));
        }
        Optional<Component> source = topology.find(edge.source());
        if (source.isEmpty()) {
            problems.add(
                    where,
                    "there is no component '%s'.%s"
                            .formatted(
                                    edge.source(),
                                    Problems.suggest(
                                            edge.source(),
                                            topology.components().stream()
                                                    .map(Component::name)
                                                    .toList())));
            return;
        }
        Optional<Stream> stream = source.get().stream(edge.stream());
        if (stream.isEmpty()) {
            problems.add(
                    where,
                    "'%s' has no stream '%s'.%s"
                            .formatted(
                                    edge.source(),
                                    edge.stream(),
                                    Problems.suggest(
                                            edge.stream(),
                                            source.get().streams().stream()
                                                    .map(Stream::name)
                                                    .toList())));
            return;
        }
        if (!edge.accepts().isAssignableFrom(stream.get().type())) {
            problems.add(
                    where,
                    "it takes %s, but stream '%s' of '%s' carries %s."
                            .formatted(
                                    edge.accepts().getName(),
                                    edge.stream(),
                                    edge.source(),
                                    stream.get().type().getName()));
        }
        edge.groupBy().forEach(field -> checkKeyField(stream.get(), field, where, problems));
    }

    private void checkCycles() {
        Set<String> cleared =
                topology.upstreamFirst().stream().map(Component::name).collect(Collectors.toSet());
        Set<String> seen = new HashSet<>(cleared);
        for (Component start : topology.components()) {
            // Every component left over has an input from another, so a walk upstream must come round.
            List<Edge> walk = new ArrayList<>();
            String at = start.name();
            while (seen.add(at)) {
                Edge input = topology.inputsOf(at).stream()
                        .filter(edge -> !cleared.contains(edge.source())
                                && topology.find(edge.source()).isPresent())
                        .findFirst()
                        .orElseThrow();
                walk.add(0, input);
                at = input.source();
            }
            List<String> targets = walk.stream().map(Edge::target).toList();
            if (targets.contains(at)) {
                problems.add(
                        walk.get(0).where(),
                        "it closes a cycle: %s -> %s."
                                .formatted(at, String.join(" -> ", targets.subList(0, targets.indexOf(at) + 1))));
            }
        }
    }
}
