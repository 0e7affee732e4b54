package dev.kedge.internal.binding;

import dev.kedge.Emitter;
import dev.kedge.State;
import dev.kedge.StateMap;
import dev.kedge.Tuple;
import dev.kedge.internal.engine.Call;
import dev.kedge.internal.spi.Undoable;
import dev.kedge.internal.spi.Warnings;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The {@code State} and emits of a call, as they were when an advice proceeded. What runs inside gets views of its
 * arguments that belong to this savepoint, so that it is found from any thread, and so that a call which an advice has
 * timed out can change nothing once it is rolled back. Thread-safe.
 */
final class Savepoint {

    /** What the savepoints of one call share. It is their lock. */
    private static final class Shared {
        private final Call call;
        private final Signature signature;
        private final Warnings warnings;
        private final List<Undoable> state;
        private int emits;
        private int writes;

        /** Whether a rollback came too late for an emit. */
        private boolean leaked;

        Shared(Call call, Signature signature, Warnings warnings) {
            this.call = call;
            this.signature = signature;
            this.warnings = warnings;
            Call.Given given = call.given();
            this.state = Stream.of(
                            signature.takes(Signature.Takes.STATE) ? call.state() : null,
                            given == null ? null : given.map())
                    .filter(Undoable.class::isInstance)
                    .map(Undoable.class::cast)
                    .toList();
        }
    }

    private interface View {
        Savepoint owner();

        Object ownedBy(Savepoint other);
    }

    private final Shared shared;
    private final @Nullable Savepoint outer;
    private final List<Object> inputs;
    private final List<Runnable> restoreState;
    private final int held;
    private final int emits;
    private final int writes;
    private @Nullable Savepoint latestInner;
    private boolean rolledBack;

    private Savepoint(Shared shared, @Nullable Savepoint outer, @Nullable Object[] arguments) {
        this.shared = shared;
        this.outer = outer;
        this.inputs = Arrays.stream(arguments)
                .filter(argument -> !(argument instanceof View))
                .map(argument -> Objects.requireNonNullElse(argument, ""))
                .toList();
        this.restoreState = shared.state.stream().map(Undoable::savepoint).toList();
        this.held = shared.call.emitCount();
        this.emits = shared.emits;
        this.writes = shared.writes;
    }

    /** Puts views in place of the {@code State}, the map and the emitters among a call's arguments. */
    static void begin(Call call, Signature signature, Warnings warnings, @Nullable Object[] arguments) {
        Savepoint outermost = new Savepoint(new Shared(call, signature, warnings), null, arguments);
        for (int i = 0; i < arguments.length; i++) {
            Signature.Takes takes = signature.arguments().get(i).takes();
            if (takes == Signature.Takes.STATE && arguments[i] instanceof State<?> state) {
                arguments[i] = new StateView<>(outermost, state);
            } else if (takes == Signature.Takes.STATE_MAP && arguments[i] instanceof StateMap<?, ?> map) {
                arguments[i] = new MapView<>(outermost, map);
            } else if (takes == Signature.Takes.EMITTER && arguments[i] instanceof Emitter<?> emitter) {
                arguments[i] = new EmitterView<>(outermost, emitter);
            }
        }
    }

    /** Sets one inside that of the views among the arguments, and replaces them with its own. Null if there are none. */
    static @Nullable Savepoint within(@Nullable Object[] arguments) {
        Savepoint inner = null;
        for (int i = 0; i < arguments.length; i++) {
            if (arguments[i] instanceof View view) {
                inner = inner == null ? view.owner().newInner(arguments) : inner;
                arguments[i] = view.ownedBy(inner);
            }
        }
        return inner;
    }

    private Savepoint newInner(@Nullable Object[] arguments) {
        synchronized (shared) {
            Savepoint inner = new Savepoint(shared, this, arguments);
            if (shared.leaked) {
                warn("an advice called it again after it had emitted, and those emits had already been sent.");
            } else if (latestInner != null && latestInner.hasChanges() && latestInner.inputs.equals(inner.inputs)) {
                // A retry on a result looks just like an advice that means to apply the tuple twice.
                warn("an advice called it again with the same input though it had not thrown, so the State changes"
                        + " and emits of both calls count.");
            }
            latestInner = inner;
            return inner;
        }
    }

    private void warn(String what) {
        shared.warnings.add(shared.signature.where() + ": " + what + " Throw, and let @RetryPolicy retry it.");
    }

    private boolean hasChanges() {
        return !rolledBack && (shared.emits > emits || shared.writes > writes);
    }

    private boolean isLive() {
        return !rolledBack && (outer == null || outer.isLive());
    }

    void rollBack() {
        synchronized (shared) {
            if (!isLive()) {
                return;
            }
            rolledBack = true;
            restoreState.forEach(Runnable::run);
            int before = shared.call.emitCount();
            shared.call.discardEmitsFrom(held);
            shared.leaked |= shared.emits - emits > before - shared.call.emitCount();
            shared.emits = emits;
            shared.writes = writes;
        }
    }

    private <R> R read(Supplier<R> reader) {
        synchronized (shared) {
            if (!isLive()) {
                throw new IllegalStateException(
                        shared.signature.where() + " used its State after an advice had given up on that call");
            }
            return reader.get();
        }
    }

    private void write(Runnable writer) {
        read(() -> {
            writer.run();
            return shared.writes++;
        });
    }

    private void emit(Runnable emit) {
        boolean staged = shared.signature.result().staged();
        synchronized (shared) {
            if (isLive()) {
                shared.emits++;
                if (staged) {
                    emit.run();
                }
            }
        }
        // Outside the lock: a manual bolt keeps its emitter for other threads, and they may wait for room.
        if (!staged) {
            emit.run();
        }
    }

    private record StateView<T>(Savepoint owner, State<T> state) implements State<T>, View {

        @Override
        public Object ownedBy(Savepoint other) {
            return new StateView<>(other, state);
        }

        @Override
        public Optional<T> get() {
            return owner.read(state::get);
        }

        @Override
        public T orElse(T other) {
            return owner.read(() -> state.orElse(other));
        }

        @Override
        public void set(T value) {
            owner.write(() -> state.set(value));
        }

        @Override
        public void expireAt(Instant time) {
            owner.write(() -> state.expireAt(time));
        }

        @Override
        public void clear() {
            owner.write(state::clear);
        }
    }

    private record MapView<K, V>(Savepoint owner, StateMap<K, V> map) implements StateMap<K, V>, View {

        @Override
        public Object ownedBy(Savepoint other) {
            return new MapView<>(other, map);
        }

        @Override
        public Optional<V> get(K key) {
            return owner.read(() -> map.get(key));
        }

        @Override
        public void put(K key, V value) {
            owner.write(() -> map.put(key, value));
        }

        @Override
        public void remove(K key) {
            owner.write(() -> map.remove(key));
        }

        @Override
        public void clear() {
            owner.write(map::clear);
        }

        @Override
        public Stream<Map.Entry<K, V>> entries() {
            return owner.read(map::entries);
        }

        @Override
        public Stream<Map.Entry<K, V>> entries(K from, K to) {
            return owner.read(() -> map.entries(from, to));
        }
    }

    private record EmitterView<T>(Savepoint owner, Emitter<T> emitter) implements Emitter<T>, View {

        @Override
        public Object ownedBy(Savepoint other) {
            return new EmitterView<>(other, emitter);
        }

        @Override
        public void emit(T value) {
            owner.emit(() -> emitter.emit(value));
        }

        @Override
        public Emitter<T> anchoredTo(Tuple... anchors) {
            return new EmitterView<>(owner, emitter.anchoredTo(anchors));
        }

        @Override
        public Emitter<T> anchoredTo(Collection<Tuple> anchors) {
            return new EmitterView<>(owner, emitter.anchoredTo(anchors));
        }

        @Override
        public Emitter<T> unanchored() {
            return new EmitterView<>(owner, emitter.unanchored());
        }

        @Override
        public Emitter<T> toTask(int task) {
            return new EmitterView<>(owner, emitter.toTask(task));
        }

        @Override
        public Emitter<T> annotated(String name, String value) {
            return new EmitterView<>(owner, emitter.annotated(name, value));
        }
    }
}
