package dev.kedge.internal.window;

import dev.kedge.Expired;
import dev.kedge.Grouping;
import dev.kedge.Pane;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Stream;
import dev.kedge.internal.state.DedupRules;
import dev.kedge.internal.state.TimeRules;
import dev.kedge.internal.state.store.Namespace;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A bolt with a handler that keeps state or is {@code @Idempotent}.
 *
 * @param inputs those handlers' edges, as declared
 */
public record StatefulBolt(
        Component component,
        @Nullable TimeRules time,
        Map<Edge, DedupRules> inputs,
        @Nullable Closer closer) {

    private static final String DUE_PREFIX = Component.INTERNAL_PREFIX + "due.";

    /** The {@code @WindowEnd} or {@code @OnExpire} method, and the type arguments of its parameter; or a join's handler. */
    public record Closer(Type keyType, Type valueType, DedupRules rules) {}

    /** The spout that brings a bolt's closed panes or expired values to its closer, as {@link Pane}s, {@link Expired}s or {@link Firing}s. */
    public static Component dueSpout(Component bolt, Class<?> payload) {
        Stream stream = Stream.of(Stream.DEFAULT, payload);
        return new Component(
                DUE_PREFIX + bolt.name(),
                DUE_PREFIX + bolt.storedName(),
                Component.Kind.SPOUT,
                bolt.where(),
                1,
                1,
                List.of(stream),
                "key",
                null);
    }

    /** The edge from that spout, which stays in the replica. */
    public static Edge dueEdge(Component bolt) {
        return Edge.internal(DUE_PREFIX + bolt.name(), Stream.DEFAULT, bolt.name(), Grouping.INHERIT, bolt.where());
    }

    public String name() {
        return component.name();
    }

    /** That of the rows which wait to be sent to its closer. */
    public Namespace.Kind closedKind() {
        return time == null ? Namespace.Kind.EXPIRED : Namespace.Kind.PANE;
    }

    /** Whether its timers are {@link Firing}s. */
    boolean firesInPlace() {
        return time == null && closer != null && closer.rules().keepsState();
    }

    /** Whether it has values, which a window or a timer may end. */
    boolean hasState() {
        return closer != null || inputs.values().stream().anyMatch(rules -> rules.state() != null);
    }

    /** Whether what it emits depends on event time. If not, its timers only bound how long values live. */
    boolean actsOnTime() {
        return closer != null;
    }

    long lateness() {
        return time == null ? 0 : time.lateness();
    }

    /** Among its inputs, in milliseconds. */
    public long shortestRetention() {
        return inputs.values().stream().mapToLong(DedupRules::retention).min().orElseThrow();
    }
}
