package dev.kedge.internal.assembly;

import dev.kedge.Expired;
import dev.kedge.Pane;
import dev.kedge.internal.binding.Declaration;
import dev.kedge.internal.binding.Operation;
import dev.kedge.internal.binding.Operation.Role;
import dev.kedge.internal.binding.Signature.Takes;
import dev.kedge.internal.binding.Types;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.state.DedupRules;
import dev.kedge.internal.state.Firing;
import dev.kedge.internal.state.IntervalJoin;
import dev.kedge.internal.state.MapJson;
import dev.kedge.internal.state.Sessions;
import dev.kedge.internal.state.Storage;
import dev.kedge.internal.state.TimeRules;
import dev.kedge.internal.state.TimeScale;
import dev.kedge.internal.state.Times;
import dev.kedge.internal.state.ValueJson;
import dev.kedge.internal.state.Windows;
import dev.kedge.internal.window.StatefulBolt;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;

/** Translates what bolts declare into what state and windows work from. */
final class StatefulBolts {

    private final Storage storage;
    private final Duration retention;
    private final HandlerTransactions transactions;

    StatefulBolts(Storage storage, Duration retention, HandlerTransactions transactions) {
        this.storage = storage;
        this.retention = retention;
        this.transactions = transactions;
    }

    /** The handlers that take effect once. */
    static List<Operation> guarded(Declaration bolt) {
        return bolt.operations(Role.HANDLER).stream()
                .filter(handler ->
                        handler.idempotency() != null || handler.signature().keepsState())
                .toList();
    }

    static Optional<Operation> closer(Declaration bolt) {
        return Stream.of(Role.WINDOW_END, Role.ON_EXPIRE)
                .flatMap(role -> bolt.operations(role).stream())
                .findFirst()
                .or(bolt::join);
    }

    /** What the bolt's closer is sent. */
    static Class<?> dueType(Declaration bolt) {
        if (bolt.isTimed()) {
            return Pane.class;
        }
        return closer(bolt).orElseThrow().signature().keepsState() ? Firing.class : Expired.class;
    }

    StatefulBolt describe(Declaration bolt) {
        Map<Edge, DedupRules> inputs = new HashMap<>();
        for (Operation handler : guarded(bolt)) {
            DedupRules rules = once(bolt, handler);
            handler.edges().forEach(edge -> inputs.put(edge, rules));
        }
        inputs.values().stream()
                .flatMap(rules -> Stream.ofNullable(rules.state()))
                .findFirst()
                .ifPresent(ValueJson::logUntypedParts);
        return new StatefulBolt(
                bolt.component(),
                bolt.join().map(this::join).orElseGet(() -> windows(bolt)),
                inputs,
                closer(bolt).map(method -> closer(bolt, method)).orElse(null));
    }

    private static @Nullable TimeRules windows(Declaration bolt) {
        Declaration.Windowing windowing = bolt.windowing();
        if (windowing == null) {
            return null;
        }
        long size = Times.millis(windowing.size());
        long lateness = Times.millis(windowing.lateness());
        String late = windowing.lateStream();
        if (windowing.sessions()) {
            return new Sessions(size, lateness, late);
        }
        Declaration.Calendar calendar = windowing.calendar();
        return calendar == null
                ? new Windows(size, Times.millis(windowing.slide()), lateness, late, TimeScale.MILLIS, bolt.isSliced())
                : new Windows(
                        calendar.size(),
                        calendar.slide(),
                        lateness,
                        late,
                        new TimeScale.Calendar(calendar.zone(), calendar.unit()),
                        bolt.isSliced());
    }

    private TimeRules join(Operation handler) {
        Operation.Joining joining = Objects.requireNonNull(handler.joining());
        List<IntervalJoin.Side> sides = new ArrayList<>();
        for (Edge edge : handler.edges()) {
            sides.add(new IntervalJoin.Side(
                    edge.source(),
                    storage.topology().streamOf(edge),
                    joining.outer().get(sides.size()),
                    joining.isUnique(edge),
                    Operation.Joining.lateStream(sides.size())));
        }
        return new IntervalJoin(Times.millis(joining.within()), Times.millis(joining.lateness()), List.copyOf(sides));
    }

    private StatefulBolt.Closer closer(Declaration bolt, Operation method) {
        if (method.joining() != null) {
            return new StatefulBolt.Closer(Object.class, Object.class, once(bolt, method));
        }
        ResolvableType taken = method.signature().typeOf(Takes.PAYLOAD).orElseThrow();
        Type state = stateType(bolt).orElseThrow();
        return new StatefulBolt.Closer(Types.resolved(taken.getGeneric(0)), state, once(bolt, method));
    }

    private DedupRules once(Declaration bolt, Operation method) {
        Operation.Idempotency idempotency = method.idempotency();
        Duration kept =
                idempotency == null ? retention : Objects.requireNonNullElse(idempotency.retention(), retention);
        return new DedupRules(
                storedName(bolt, method, storage.topology()),
                // A timer's call clears the value, even if it takes only the map.
                (method.role() == Role.ON_EXPIRE && method.signature().keepsState()
                                ? stateType(bolt)
                                : stateType(method))
                        .map(type -> storage.values(bolt.name(), type).asState())
                        .orElse(null),
                method.signature()
                        .typeOf(Takes.STATE_MAP)
                        .map(map -> new MapJson(
                                storage,
                                bolt.name(),
                                Types.resolved(map.getGeneric(0)),
                                Types.resolved(map.getGeneric(1))))
                        .orElse(null),
                idempotency != null,
                idempotency == null ? List.of() : idempotency.fields(),
                Math.max(1, Times.millis(kept)),
                transactions.of(bolt, method));
    }

    static Optional<Type> stateType(Declaration bolt) {
        return guarded(bolt).stream()
                .flatMap(handler -> stateType(handler).stream())
                .findFirst();
    }

    private static Optional<Type> stateType(Operation method) {
        return method.signature().typeOf(Takes.STATE).map(Types::resolved);
    }

    /** The name of a handler's keys, and if several idempotent handlers share it, its first input too. */
    static String storedName(Declaration bolt, Operation method, Topology declared) {
        String name = nameOf(method);
        boolean overloaded = guarded(bolt).stream()
                        .filter(other -> other.idempotency() != null)
                        .filter(other -> nameOf(other).equals(name))
                        .count()
                > 1;
        if (!overloaded || method.edges().isEmpty()) {
            return name;
        }
        Edge first = method.edges().get(0);
        return name + '<' + declared.storedNameOf(first.source()) + ':' + first.stream();
    }

    private static String nameOf(Operation method) {
        Operation.Idempotency idempotency = method.idempotency();
        return idempotency == null ? method.signature().method().getName() : idempotency.name();
    }
}
