package dev.kedge.internal.state;

import dev.kedge.NonRetryableException;
import dev.kedge.internal.graph.Stream;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The payloads that one join keeps, as they are stored. Thread-safe. */
final class JoinedValues {

    private final Storage storage;
    private final String bolt;
    private final IntervalJoin join;
    private final Map<Type, ValueJson> byType = new ConcurrentHashMap<>();

    /** @param type the payload's class, or empty if that is the stream's */
    record Stored(String type, String json) {
        static final Stored MISSING = new Stored("", "");
    }

    JoinedValues(Storage storage, String bolt, IntervalJoin join) {
        this.storage = storage;
        this.bolt = bolt;
        this.join = join;
    }

    Stored write(int side, Object payload) {
        Stream stream = join.sides().get(side).stream();
        Class<?> named = StreamTypes.toName(payload, stream);
        return named == null
                ? new Stored("", json(StreamTypes.declared(stream)).write(payload))
                : new Stored(named.getName(), json(named).write(payload));
    }

    Parts read(Stored left, Stored right, Supplier<String> key) {
        return new Parts(() -> asPane(left, right), () -> Arrays.asList(read(0, left, key), read(1, right, key)));
    }

    private @Nullable Object read(int side, Stored stored, Supplier<String> key) {
        if (stored.equals(Stored.MISSING)) {
            if (!join.sides().get(1 - side).outer()) {
                throw new NonRetryableException("'" + bolt + "' has a tuple with no partner, but no longer takes null");
            }
            return null;
        }
        Stream stream = join.sides().get(side).stream();
        try {
            return json(StreamTypes.named(stored.type().isEmpty() ? null : stored.type(), stream))
                    .read(stored.json(), key);
        } catch (ClassNotFoundException e) {
            throw new NonRetryableException(
                    "'%s' cannot read a tuple that it has kept: %s".formatted(bolt, e.getMessage()), e);
        }
    }

    static String asPane(Stored left, Stored right) {
        return Parts.write(List.of(left.type(), left.json(), right.type(), right.json()));
    }

    Parts readPane(String stored, Supplier<String> key) {
        List<String> texts = Parts.read(stored);
        if (texts.size() != 4) {
            throw new NonRetryableException("'" + bolt + "' is a join, but has a pane from when it had windows");
        }
        return read(new Stored(texts.get(0), texts.get(1)), new Stored(texts.get(2), texts.get(3)), key);
    }

    private ValueJson json(Type type) {
        return byType.computeIfAbsent(type, any -> storage.values(bolt, type).asState());
    }
}
