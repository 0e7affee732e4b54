package dev.kedge.internal.assembly;

import dev.kedge.internal.binding.Declaration;
import dev.kedge.internal.binding.Operation;
import dev.kedge.internal.binding.Operation.Role;
import dev.kedge.internal.binding.Signature.Takes;
import dev.kedge.internal.binding.Types;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.state.DedupRules;
import dev.kedge.internal.state.Storage;
import dev.kedge.internal.state.Times;
import dev.kedge.internal.state.ValueJson;
import dev.kedge.internal.state.Windows;
import dev.kedge.internal.window.StatefulBolt;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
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
                        handler.idempotency() != null || handler.signature().takes(Takes.STATE))
                .toList();
    }

    static Optional<Operation> closer(Declaration bolt) {
        return Stream.of(Role.WINDOW_END, Role.ON_EXPIRE)
                .flatMap(role -> bolt.operations(role).stream())
                .findFirst();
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
        Declaration.Windowing windowing = bolt.windowing();
        Windows windows = windowing == null
                ? null
                : new Windows(
                        Times.millis(windowing.size()),
                        Times.millis(windowing.slide()),
                        Times.millis(windowing.lateness()),
                        windowing.lateStream());
        return new StatefulBolt(
                bolt.component(),
                windows,
                inputs,
                closer(bolt).map(method -> closer(bolt, method)).orElse(null));
    }

    private StatefulBolt.Closer closer(Declaration bolt, Operation method) {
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
                stateType(method)
                        .map(type -> storage.values(bolt.name(), type).asState())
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
