package dev.kedge.internal.state;

import dev.kedge.internal.state.store.StateRow;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * A row as it was read, or as a call left it. An immutable value passes from call to call as an object, and becomes JSON
 * only if this is the version that is written. Used by one thread at a time.
 */
final class RowVersion {

    private final long number;
    private final long due;
    private @Nullable String json;

    /** The value and the codec that it belongs to, if it may be shared. */
    private @Nullable Object object;

    private @Nullable ValueJson codec;

    private @Nullable MapRow map;

    private RowVersion(long number, long due, @Nullable String json) {
        this.number = number;
        this.due = due;
        this.json = json;
    }

    static RowVersion of(StateRow stored) {
        return new RowVersion(stored.version(), stored.due(), stored.value());
    }

    /** @param json null for no value */
    static RowVersion ofJson(@Nullable String json, long due) {
        return new RowVersion(ThreadLocalRandom.current().nextLong(), due, json);
    }

    static RowVersion ofObject(Object immutable, ValueJson codec, long due) {
        RowVersion version = ofJson(null, due);
        version.object = immutable;
        version.codec = codec;
        return version;
    }

    static RowVersion ofMap(MapRow map, long due) {
        RowVersion version = ofJson(null, due);
        version.map = map;
        return version;
    }

    /** Only for the row of a map. */
    MapRow map() {
        if (map == null) {
            map = MapRow.read(Objects.requireNonNull(json));
        }
        return map;
    }

    RowVersion dueAt(long time) {
        RowVersion next = ofJson(json, time);
        next.object = object;
        next.codec = codec;
        return next;
    }

    long number() {
        return number;
    }

    long due() {
        return due;
    }

    boolean hasValue() {
        return json != null || object != null;
    }

    /** The value, which no other attempt can change. */
    Object read(ValueJson reader, RowRef row) {
        if (object != null && reader == codec) {
            return object;
        }
        Object copy = reader.read(Objects.requireNonNull(json()), row::key);
        if (reader.mayShare(copy)) {
            object = copy;
            codec = reader;
        }
        return copy;
    }

    @Nullable
    String json() {
        if (json == null && object != null) {
            json = Objects.requireNonNull(codec).write(object);
        } else if (json == null && map != null) {
            json = map.json();
        }
        return json;
    }

    /** Equal objects may still differ in their JSON, but unequal ones count as a change without it. */
    boolean isAlike(RowVersion other) {
        return due == other.due
                && (object == null || other.object == null || object.equals(other.object))
                && Objects.equals(json(), other.json());
    }
}
