package dev.kedge.internal.window;

import dev.kedge.internal.engine.FutureTimes;
import dev.kedge.internal.state.Storage;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.StateRow;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * Carries the times of a {@code Source}'s future-dated messages from one run to the next, as Kafka's commits do for
 * records. They are parked in the store until the watermarks have passed them. Confined to one thread at a time.
 */
final class ParkedFutureTimes {

    private static final String NAME = "__future";

    /** So that the row of a spout that is removed does not stay for ever. */
    private static final long KEPT_MILLIS = TimeUnit.DAYS.toMillis(365);

    private final Storage storage;
    private final SpoutProgress source;
    private final LongSupplier leastWatermark;
    private final Namespace namespace;
    private final UUID id;
    private final String key;
    private @Nullable FutureTimes stored;

    /** @param spout its stored name */
    ParkedFutureTimes(Storage storage, String spout, SpoutProgress source, LongSupplier leastWatermark) {
        this.storage = storage;
        this.source = source;
        this.leastWatermark = leastWatermark;
        this.namespace = storage.namespace("", Namespace.Kind.PARKED);
        this.id = UUID.nameUUIDFromBytes((namespace.bolt() + NAME + '/' + spout).getBytes(StandardCharsets.UTF_8));
        this.key = JsonMapper.shared().writeValueAsString(Map.of("list", List.of(NAME, spout)));
    }

    /** Restores the times at first, and then stores them whenever they have changed. */
    void synchronize() {
        if (stored == null) {
            stored = storage.store()
                    .find(id)
                    .map(row -> new FutureTimes(List.of(JsonMapper.shared().readValue(row.value(), Long[].class))))
                    .orElse(FutureTimes.EMPTY);
            source.restore(stored);
        }
        FutureTimes pending = source.future().after(leastWatermark.getAsLong());
        if (!pending.equals(stored)) {
            write(pending.times());
            stored = pending;
        }
    }

    private void write(List<Long> times) {
        if (times.isEmpty()) {
            storage.store().delete(List.of(id));
        } else {
            long expiry = storage.scheduler().currentTimeMillis() + KEPT_MILLIS;
            storage.store()
                    .put(namespace, new StateRow(id, 0, key, JsonMapper.shared().writeValueAsString(times), 0, expiry));
        }
    }
}
