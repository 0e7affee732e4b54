package dev.kedge.internal.state;

import dev.kedge.NonRetryableException;
import dev.kedge.StateMap;
import dev.kedge.internal.spi.Undoable;
import dev.kedge.internal.state.store.MapEntry;
import java.lang.reflect.Type;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.core.ResolvableType;

/** The stored keys and values of one bolt's {@link StateMap}s. Thread-safe. */
public final class MapJson {

    private static final int LONGEST_KEY = 1_000;
    private static final Set<Class<?>> WHOLE_NUMBERS = Set.of(Long.class, Integer.class, Short.class, Byte.class);

    private final Ids ids;
    private final String bolt;
    private final Class<?> keyClass;
    private final ValueJson keys;
    private final ValueJson values;

    public MapJson(Storage storage, String bolt, Type keyType, Type valueType) {
        this.ids = storage.ids;
        this.bolt = bolt;
        this.keyClass = ResolvableType.forType(keyType).toClass();
        this.keys = storage.values(bolt, keyType);
        this.values = storage.values(bolt, valueType).asState();
    }

    public ValueJson values() {
        return values;
    }

    StateMap<Object, Object> view(RowMap map) {
        return new View(map);
    }

    private boolean isOrdered() {
        return WHOLE_NUMBERS.contains(keyClass) || keyClass == Instant.class || keyClass == String.class;
    }

    private String positionOf(Object key) {
        Objects.requireNonNull(key, "A StateMap cannot have the key null");
        if (!isOrdered()) {
            return EntryPositions.DIGEST + EntryPositions.hex(ids.entry(key));
        }
        if (!(key instanceof String text)) {
            return key instanceof Instant time
                    ? EntryPositions.of(time)
                    : EntryPositions.of(((Number) key).longValue());
        }
        if (text.length() > LONGEST_KEY) {
            throw new NonRetryableException("'%s' used a StateMap key of %d characters; the limit is %d"
                    .formatted(bolt, text.length(), LONGEST_KEY));
        }
        return EntryPositions.of(text);
    }

    private final class View implements StateMap<Object, Object>, Undoable {
        private final RowMap map;

        View(RowMap map) {
            this.map = map;
        }

        @Override
        public Optional<Object> get(Object key) {
            return Optional.ofNullable(map.get(positionOf(key))).map(this::valueOf);
        }

        @Override
        public void put(Object key, Object value) {
            Objects.requireNonNull(value, "A StateMap cannot hold null; call remove() instead");
            // A key that cannot be stored fails the call too.
            map.ref().key();
            map.put(new MapEntry(positionOf(key), keys.write(key), values.write(value)));
        }

        @Override
        public void remove(Object key) {
            map.remove(positionOf(key));
        }

        @Override
        public void clear() {
            map.clear();
        }

        @Override
        public Stream<Map.Entry<Object, Object>> entries() {
            return map.range(EntryPositions.FIRST, EntryPositions.END).map(this::read);
        }

        @Override
        public Stream<Map.Entry<Object, Object>> entries(Object from, Object to) {
            if (!isOrdered()) {
                throw new NonRetryableException(
                        "'%s' asked for a range of its StateMap, but keys of %s have no order. Use a Long, an Instant or a String"
                                .formatted(bolt, keyClass.getName()));
            }
            return map.range(positionOf(from), positionOf(to)).map(this::read);
        }

        private Map.Entry<Object, Object> read(MapEntry entry) {
            return Map.entry(keys.read(entry.key(), map.ref()::key), valueOf(entry));
        }

        private Object valueOf(MapEntry entry) {
            return values.read(Objects.requireNonNull(entry.value()), map.ref()::key);
        }

        @Override
        public Runnable savepoint() {
            return map.savepoint();
        }
    }
}
