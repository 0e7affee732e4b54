package dev.kedge.internal.state;

import dev.kedge.RetryLaterException;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.Snapshot;
import dev.kedge.internal.state.store.StateRow;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A record of Kedge's own in a parked row, which replicas change by compare-and-set. Its JSON has a {@code version}. */
final class VersionedRow<T> {
    /** Not the application's mapper, whose settings must not change a stored format. */
    private static final JsonMapper MAPPER =
            JsonMapper.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();

    private final Storage storage;
    private final Namespace namespace;
    private final UUID id;
    private final String key;
    private final Class<T> type;
    private final int format;

    /** Both are null if there is no row. */
    record Read<T>(@Nullable Long version, @Nullable T value) {}

    VersionedRow(Storage storage, String name, String subject, Class<T> type, int format) {
        this.storage = storage;
        this.namespace = storage.namespace("", Namespace.Kind.PARKED);
        this.id = storage.ids.own(namespace.bolt(), name, subject);
        this.key = storage.keys().write(List.of(name, subject));
        this.type = type;
        this.format = format;
    }

    UUID id() {
        return id;
    }

    Read<T> read() {
        return read(storage.store().find(id).orElse(null));
    }

    Read<T> read(@Nullable StateRow row) {
        if (row == null) {
            return new Read<>(null, null);
        }
        JsonNode json = MAPPER.readTree(row.value());
        if (json.path("version").asInt(0) != format) {
            throw new RetryLaterException("A later release of Kedge has written the row " + key + " of kedge_value");
        }
        return new Read<>(row.version(), MAPPER.readerFor(type).readValue(json));
    }

    /** @param read one that was asked for this row */
    boolean isAt(@Nullable Long version, Snapshot read) {
        StateRow row = read.rows().get(id);
        return Objects.equals(version, row == null ? null : row.version());
    }

    /** False if it has changed since it was read. */
    boolean replace(Read<T> read, T next) {
        return replace(read, next, StateRow.NEVER);
    }

    boolean replace(Read<T> read, T next, long expiry) {
        StateRow row = new StateRow(
                id, ThreadLocalRandom.current().nextLong(), key, MAPPER.writeValueAsString(next), 0, expiry);
        return storage.store().replace(namespace, read.version(), row);
    }
}
