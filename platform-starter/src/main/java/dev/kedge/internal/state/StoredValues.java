package dev.kedge.internal.state;

import dev.kedge.StateStore;
import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.spi.TroubleLog;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.StateRow;
import dev.kedge.internal.state.store.Store;
import java.time.Duration;
import java.util.AbstractMap;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ConcurrentLruCache;

/** The {@link StateStore} bean. Until it is closed, it deletes the parked objects whose time is up. */
public final class StoredValues implements StateStore, AutoCloseable {

    private static final int PAGE = 500;
    private static final int PURGE_STEP = 500;
    private static final long PURGE_INTERVAL = TimeUnit.MINUTES.toNanos(1);

    private final Storage storage;
    private final Supplier<Storage> ofBolts;
    private final Predicate<String> isBolt;
    private final Function<String, @Nullable BoltState> stateOf;
    private final Namespace parked;
    private final ConcurrentLruCache<Typed, ValueJson> codecs;
    private final Scheduler.Worker purger;

    private record Typed(String name, Class<?> type) {}

    /** What depends on the topology is asked for on use, since beans take this one before the topology is known. */
    public StoredValues(
            Storage storage,
            Supplier<Storage> ofBolts,
            Predicate<String> isBolt,
            Function<String, @Nullable BoltState> stateOf) {
        this.storage = storage;
        this.ofBolts = ofBolts;
        this.isBolt = isBolt;
        this.stateOf = stateOf;
        this.parked = storage.namespace("", Namespace.Kind.PARKED);
        this.codecs = new ConcurrentLruCache<>(256, typed -> storage.values(typed.name(), typed.type()));
        this.purger = storage.scheduler()
                .worker("kedge-parked", new RetriedJob("delete parked objects", new TroubleLog(), this::purge));
        purger.start();
    }

    @Override
    public <T> Optional<T> get(String name, @Nullable Object key, Class<T> type) {
        requireValues(name);
        Optional<StateRow> row = isBolt.test(name)
                ? storage.store().find(storage.ids.value(ofBolts.get().nameOf(name), key))
                : storage.store().find(idOf(name, key)).filter(found -> found.due() > now());
        return row.flatMap(found -> Optional.ofNullable(found.value())
                .map(value -> as(type, codecs.get(new Typed(name, type)).read(value, found::key))));
    }

    /** An empty answer would pass for a key that has nothing. */
    private void requireValues(String name) {
        BoltState state = isBolt.test(name) ? stateOf.apply(name) : null;
        if (state == null || state.kinds().contains(Namespace.Kind.VALUE)) {
            return;
        }
        if (state.time() == null) {
            throw new IllegalArgumentException(
                    "'%s' has a StateMap and no State. Only its own methods read the map".formatted(name));
        }
        String has = state.time() instanceof IntervalJoin
                ? "is a join, which keeps tuples and no value for a key"
                : "has a value for each window of a key, not one";
        throw new IllegalArgumentException(
                "'%s' %s. To read its latest results, keep them in the State of a bolt that takes them"
                        .formatted(name, has));
    }

    @Override
    public <K, T> Stream<Map.Entry<K, T>> scan(String bolt, Class<K> key, Class<T> value) {
        if (!isBolt.test(bolt)) {
            throw new IllegalArgumentException("There is no bolt '" + bolt + "'");
        }
        requireValues(bolt);
        Storage bolts = ofBolts.get();
        Namespace values = bolts.namespace(bolt, Namespace.Kind.VALUE);
        ValueJson codec = codecs.get(new Typed(bolt, value));
        return Stream.iterate(
                        bolts.store().page(values, null, PAGE),
                        page -> !page.isEmpty(),
                        page -> pageAfter(page, values, bolt))
                .flatMap(List::stream)
                .filter(row -> row.value() != null)
                .map(row -> new AbstractMap.SimpleImmutableEntry<>(
                        bolts.keys().read(row.key(), key),
                        as(value, codec.read(Objects.requireNonNull(row.value()), row::key))));
    }

    private List<StateRow> pageAfter(List<StateRow> last, Namespace values, String bolt) {
        List<StateRow> next =
                storage.store().page(values, last.get(last.size() - 1).id(), PAGE);
        if (next.size() < PAGE && storage.store().watermark(values.bolt()) == Store.RETIRED) {
            throw new IllegalStateException("'" + bolt + "' was reset while its state was being listed");
        }
        return next;
    }

    @SuppressWarnings("unchecked") // It was read as this type, or as its wrapper.
    private static <T> T as(Class<T> type, Object value) {
        return type.isPrimitive() ? (T) value : type.cast(value);
    }

    @Override
    public void put(String name, Object key, Object value, Duration ttl) {
        UUID id = idOf(name, key);
        if (ttl.isNegative() || ttl.isZero()) {
            throw new IllegalArgumentException("The time to live must be positive, not " + ttl);
        }
        String json = codecs.get(new Typed(name, writtenAs(value))).write(value);
        String storedKey = storage.keys().write(List.of(name, key));
        storage.store().put(parked, new StateRow(id, 0, storedKey, json, 0, now() + Times.millis(ttl)));
    }

    /** The JDK's own collections are private classes, which only their interfaces can read. */
    private static Class<?> writtenAs(Object value) {
        Objects.requireNonNull(value, "Null cannot be parked; call delete instead");
        if (value instanceof Collection) {
            return Collection.class;
        }
        return value instanceof Map ? Map.class : value.getClass();
    }

    @Override
    public void delete(String name, Object key) {
        storage.store().delete(List.of(idOf(name, key)));
    }

    private UUID idOf(String name, @Nullable Object key) {
        if (isBolt.test(name)) {
            throw new IllegalArgumentException("'" + name
                    + "' is a bolt, whose State only its handlers may change. Park objects under another name");
        }
        return storage.ids.parked(parked.bolt(), name, Objects.requireNonNull(key, "key"));
    }

    private long now() {
        return storage.scheduler().currentTimeMillis();
    }

    private long purge() {
        return storage.store().deleteDue(parked, now(), PURGE_STEP) == PURGE_STEP ? 0 : PURGE_INTERVAL;
    }

    @Override
    public void close() {
        purger.stop();
    }
}
