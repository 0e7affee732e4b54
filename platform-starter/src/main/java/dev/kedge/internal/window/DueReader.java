package dev.kedge.internal.window;

import com.fasterxml.jackson.annotation.JsonRawValue;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.kedge.Expired;
import dev.kedge.NonRetryableException;
import dev.kedge.Pane;
import dev.kedge.internal.engine.Step;
import dev.kedge.internal.state.ClosedValues;
import dev.kedge.internal.state.Firing;
import dev.kedge.internal.state.KeyJson;
import dev.kedge.internal.state.Storage;
import dev.kedge.internal.state.store.StateRow;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.json.JsonMapper;

/** Turns a stored row into the argument of a {@code @WindowEnd} or {@code @OnExpire} method. */
final class DueReader {

    private final String bolt;
    private final String storedName;
    private final boolean windowed;
    private final KeyJson keys;
    private final boolean firesInPlace;
    private final ClosedValues values;
    private final JsonMapper mapper;
    private final JavaType keyType;

    /** Stands in for a value that cannot be read, so that its dead letter holds what was stored. */
    static final class Unreadable {
        private final String json;
        private final RuntimeException failure;

        Unreadable(@Nullable String json, RuntimeException failure) {
            this.json = String.valueOf(json);
            this.failure = failure;
        }

        @JsonValue
        @JsonRawValue
        String json() {
            return json;
        }
    }

    DueReader(Storage storage, StatefulBolt bolt, StatefulBolt.Closer closer, JsonMapper mapper) {
        this.bolt = bolt.name();
        this.storedName = bolt.component().storedName();
        this.windowed = bolt.time() != null;
        this.firesInPlace = bolt.firesInPlace();
        this.keys = storage.keys();
        this.values = new ClosedValues(storage, bolt.name(), bolt.time(), closer.valueType());
        this.mapper = mapper;
        this.keyType = mapper.constructType(closer.keyType());
    }

    Due read(StateRow row) {
        return read(row, row.id(), null);
    }

    /** For a value that is still in its row, and whose {@link Firing} is to leave this receipt. */
    Due readInPlace(StateRow row, UUID receipt) {
        return read(row, receipt, row.id());
    }

    private Due read(StateRow row, UUID id, @Nullable UUID inPlace) {
        Object key = row.key();
        Object value;
        try {
            key = keyOf(row);
            value = row.value() == null ? null : values.read(row.value(), row::key);
        } catch (RuntimeException e) {
            value = new Unreadable(row.value(), e);
        }
        Object argument = of(row, key, value);
        Firing firing = firesInPlace ? new Firing(key, row.key(), inPlace, id, (Expired<?, ?>) argument) : null;
        return new Due(id, storedName + '@' + id, key, windowed ? row.due() - 1 : row.due(), argument, firing);
    }

    // A keyless input has the key null, and a timer may have been set without a value.
    @SuppressWarnings("NullAway")
    private Object of(StateRow row, @Nullable Object key, @Nullable Object value) {
        Instant due = Instant.ofEpochMilli(row.due());
        return windowed
                ? new Pane<>(key, Instant.ofEpochMilli(row.start()), due, value)
                : new Expired<>(key, due, value);
    }

    /** Keys are stored as they compare, so an {@code Integer} has become a {@code Long}, and an array a list. */
    private @Nullable Object keyOf(StateRow row) {
        try {
            Object key = keys.read(row.key());
            return fits(key, keyType) ? key : keys.convert(row.key(), key, keyType, mapper);
        } catch (RuntimeException e) {
            throw new NonRetryableException(
                    "The key %s of '%s' is not a %s".formatted(KeyJson.quote(row.key()), bolt, keyType.toCanonical()),
                    e);
        }
    }

    private static boolean fits(@Nullable Object key, JavaType type) {
        if (key instanceof List<?> parts && type.isCollectionLikeType() && type.isTypeOrSuperTypeOf(List.class)) {
            return parts.stream().allMatch(part -> fits(part, type.getContentType()));
        }
        return key == null || type.getRawClass().isInstance(key);
    }

    /** The closer's step, which is not given what could not be read. */
    static Step checked(Step closer) {
        return call -> {
            Object sent = call.payload() instanceof Firing firing ? firing.expired() : call.payload();
            Object value = sent instanceof Pane<?, ?> pane ? pane.value() : ((Expired<?, ?>) sent).value();
            if (value instanceof Unreadable unreadable) {
                throw unreadable.failure;
            }
            return closer.run(call);
        };
    }
}
