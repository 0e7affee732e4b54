package dev.kedge.internal.binding;

import dev.kedge.Expired;
import dev.kedge.Pane;
import dev.kedge.internal.binding.Operation.Role;
import dev.kedge.internal.binding.Signature.Takes;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Problems;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.graph.TopologyRules;
import java.util.List;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** What a bolt with state, idempotency, windows or timers must satisfy. */
final class StateRules {

    /** A tuple is folded once for each window that holds it. */
    private static final int MOST_OVERLAPPING_WINDOWS = 1000;

    /** A window is merged from up to twice as many slices. */
    private static final int MOST_MERGED_WINDOWS = 10_000;

    private final Declaration bolt;
    private final Topology topology;
    private final Problems problems;
    private final List<Operation> stateful;

    StateRules(Declaration bolt, Topology topology, Problems problems) {
        this.bolt = bolt;
        this.topology = topology;
        this.problems = problems;
        this.stateful = bolt.operations(Role.HANDLER).stream()
                .filter(handler -> handler.signature().takes(Takes.STATE))
                .toList();
    }

    void check() {
        for (Operation handler : stateful) {
            requireStateType(handler, stateTypeOf(handler));
        }
        bolt.operations(Role.HANDLER).forEach(this::checkBusinessKey);
        checkCallback(Role.WINDOW_END, Pane.class);
        checkCallback(Role.ON_EXPIRE, Expired.class);
        checkMaps();
        bolt.operations(Role.MERGE).forEach(this::checkMerge);
        Declaration.Windowing windowing = bolt.windowing();
        if (windowing == null) {
            bolt.operations(Role.WINDOW_END)
                    .forEach(end -> problems.add(end.where(), "@WindowEnd needs @Windowed on its class."));
        } else {
            checkWindows(windowing);
        }
    }

    private void checkWindows(Declaration.Windowing windowing) {
        String where = bolt.component().where();
        if (bolt.operations(Role.WINDOW_END).isEmpty()) {
            problems.add(where, "a @Windowed bolt needs a @WindowEnd method.");
        }
        bolt.operations(Role.ON_EXPIRE)
                .forEach(expire -> problems.add(
                        expire.where(), "a @Windowed bolt has no timers; its state ends with its window."));
        if (windowing.slide().compareTo(windowing.size()) > 0) {
            problems.add(where, "the window's slide is longer than its size, so some tuples would be in no window.");
        } else if (windowing.size().dividedBy(windowing.slide())
                > (bolt.isSliced() ? MOST_MERGED_WINDOWS : MOST_OVERLAPPING_WINDOWS)) {
            problems.add(
                    where,
                    "the window's size may be at most %d times its slide. With a @Merge method the limit is %d."
                            .formatted(MOST_OVERLAPPING_WINDOWS, MOST_MERGED_WINDOWS));
        }
        if (windowing.sessions() && bolt.operations(Role.MERGE).isEmpty()) {
            problems.add(where, "sessions need a @Merge method, since a tuple can bridge two.");
        }
        for (Operation handler : bolt.operations(Role.HANDLER)) {
            if (windowing.slides() && handler.signature().emits()) {
                problems.add(
                        handler.where(),
                        bolt.isSliced()
                                ? "the handler of a sliding window sees only a slice of its value, so it may not emit."
                                : "the handler of a sliding window is called once per window, so it may not emit.");
            }
        }
    }

    private void checkMaps() {
        List<Operation> users = bolt.operations().stream()
                .filter(method -> method.signature().takes(Takes.STATE_MAP))
                .toList();
        for (Operation user : users) {
            if (bolt.windowing() != null) {
                problems.add(
                        user.where(),
                        "a @Windowed bolt cannot have a StateMap. Keep a collection in its State; or group a plain bolt by"
                                + " the period too, and clear the map in @OnExpire.");
            } else if (!Types.resolved(mapTypeOf(user)).equals(Types.resolved(mapTypeOf(users.get(0))))) {
                problems.add(
                        user.where(),
                        "its map is %s, but that of %s is %s. A bolt has one type of map."
                                .formatted(mapTypeOf(user), users.get(0).where(), mapTypeOf(users.get(0))));
            }
        }
    }

    private static ResolvableType mapTypeOf(Operation method) {
        return method.signature().typeOf(Takes.STATE_MAP).orElseThrow();
    }

    private void checkMerge(Operation merge) {
        Signature signature = merge.signature();
        if (bolt.windowing() == null) {
            problems.add(merge.where(), "@Merge needs @Windowed on its class.");
        } else if (bolt.operations(Role.MERGE).size() > 1) {
            problems.add(merge.where(), "a bolt can have only one @Merge method.");
        } else if (!stateful.isEmpty()) {
            ResolvableType state = stateTypeOf(stateful.get(0));
            boolean fits = signature.arguments().size() == 2
                    && signature.takes(Takes.RIGHT)
                    && signature.arguments().stream().allMatch(argument -> isState(argument.type(), state))
                    && isState(ResolvableType.forMethodReturnType(signature.method(), bolt.type()), state);
            if (!fits) {
                problems.add(
                        merge.where(),
                        "a @Merge method must take two values of the bolt's state and return one, each a %s."
                                .formatted(state));
            }
        }
    }

    private static boolean isState(ResolvableType type, ResolvableType state) {
        return Types.resolved(type).equals(Types.resolved(state))
                || (type.toClass().isPrimitive()
                        && ClassUtils.resolvePrimitiveIfNecessary(type.toClass()) == state.toClass());
    }

    private void checkBusinessKey(Operation handler) {
        Operation.Idempotency idempotency = handler.idempotency();
        for (String field : idempotency == null ? List.<String>of() : idempotency.fields()) {
            for (Edge edge : handler.edges()) {
                DeclarationReader.streamOf(topology, edge)
                        .ifPresent(stream -> TopologyRules.checkKeyField(stream, field, handler.where(), problems));
            }
        }
    }

    private void checkCallback(Role role, Class<?> argument) {
        List<Operation> callbacks = bolt.operations(role);
        for (Operation callback : callbacks) {
            ResolvableType taken = callback.signature().typeOf(Takes.PAYLOAD).orElse(ResolvableType.NONE);
            if (callbacks.size() > 1) {
                problems.add(callback.where(), "a bolt can have only one " + role.label() + " method.");
            } else if (taken.toClass() != argument) {
                problems.add(
                        callback.where(),
                        "a %s method must take %s<K, T>.".formatted(role.label(), argument.getSimpleName()));
            } else if (stateful.isEmpty()) {
                problems.add(callback.where(), "it would never be called, because no handler of the bolt takes State.");
            } else {
                if (taken.getGeneric(1).resolve() != null) {
                    requireStateType(callback, taken.getGeneric(1));
                }
                callback.signature().typeOf(Takes.STATE).ifPresent(state -> requireStateType(callback, state));
            }
        }
    }

    private void requireStateType(Operation user, ResolvableType used) {
        Operation first = stateful.get(0);
        if (!Types.resolved(used).equals(Types.resolved(stateTypeOf(first)))) {
            problems.add(
                    user.where(),
                    "its state is %s, but that of %s is %s. A bolt has one type of state."
                            .formatted(used, first.where(), stateTypeOf(first)));
        }
    }

    private static ResolvableType stateTypeOf(Operation handler) {
        return handler.signature().typeOf(Takes.STATE).orElseThrow();
    }
}
