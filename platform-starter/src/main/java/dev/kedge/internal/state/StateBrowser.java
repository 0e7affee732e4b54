package dev.kedge.internal.state;

import dev.kedge.internal.codec.UndecodableException;
import dev.kedge.internal.codec.json.EncodedJson;
import dev.kedge.internal.graph.Keys;
import dev.kedge.internal.graph.Problems;
import dev.kedge.internal.spi.StoredState;
import dev.kedge.internal.state.store.Namespace.Kind;
import dev.kedge.internal.state.store.StateRow;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/** Finds and clears the rows of the bolts' keys. */
public final class StateBrowser implements StoredState {
    private static final Logger LOG = LoggerFactory.getLogger(StateBrowser.class);
    private static final int LARGEST_PAGE = 1_000;

    /** In the order in which a row moves through them, so that none slips between two reads. */
    private static final List<Kind> BY_KEY = List.of(Kind.PANE, Kind.EXPIRED, Kind.DEAD, Kind.SENT);

    private final Supplier<Optional<Storage>> storage;
    private final Runnable refresh;
    private final Supplier<Map<String, Boolean>> windowed;

    private record Found(Kind kind, StateRow row) {}

    /**
     * @param refresh makes sure that the storage names the rows that are in force
     * @param windowed the bolts that have state, and whether each is windowed
     */
    public StateBrowser(
            Supplier<Optional<Storage>> storage, Runnable refresh, Supplier<Map<String, Boolean>> windowed) {
        this.storage = storage;
        this.refresh = refresh;
        this.windowed = windowed;
    }

    @Override
    public List<Bolt> bolts() {
        return new TreeMap<>(windowed.get())
                .entrySet().stream()
                        .map(bolt ->
                                new Bolt(bolt.getKey(), keysOf(bolt.getKey()).fieldNames(), bolt.getValue()))
                        .toList();
    }

    @Override
    public List<Entry> lookUp(String bolt, String key) {
        refresh.run();
        return keysFor(bolt, key).stream()
                .flatMap(each -> find(bolt, each).stream())
                .map(found -> entry(bolt, found))
                .toList();
    }

    @Override
    public Page page(String bolt, @Nullable String after, int limit) {
        refresh.run();
        if (limit < 1 || limit > LARGEST_PAGE) {
            throw new IllegalArgumentException("A page has 1 to " + LARGEST_PAGE + " entries, not " + limit);
        }
        Kind kind = isWindowed(bolt) ? Kind.PANE : Kind.VALUE;
        List<StateRow> rows = storage()
                .store()
                .page(storage().namespace(bolt, kind), after == null ? null : UUID.fromString(after), limit + 1);
        return new Page(
                rows.stream()
                        .limit(limit)
                        .map(row -> entry(bolt, new Found(kind, row)))
                        .toList(),
                rows.size() > limit ? rows.get(limit - 1).id().toString() : null);
    }

    @Override
    public int clear(String bolt, String key) {
        refresh.run();
        return erase(bolt, keysFor(bolt, key));
    }

    @Override
    public int clearKey(String bolt, @Nullable Object key) {
        keysOf(bolt).check(key);
        return erase(bolt, List.of(Keys.canonical(key)));
    }

    /** A value whose timer passes meanwhile gets another id, so it looks again if a row was missing. */
    private int erase(String bolt, List<Object> keys) {
        refresh.run();
        int erased = 0;
        for (Object key : keys) {
            List<UUID> ids;
            int deleted;
            do {
                ids = find(bolt, key).stream()
                        .map(found -> found.row().id())
                        .distinct()
                        .toList();
                deleted = ids.isEmpty() ? 0 : storage().store().erase(ids);
                erased += deleted;
            } while (deleted < ids.size());
        }
        storage().clearCache(bolt);
        // The key may be what is to be forgotten.
        LOG.info("Cleared a key of '{}', which had {} values or panes", bolt, erased);
        return erased;
    }

    private List<Found> find(String bolt, Object key) {
        Storage opened = storage();
        List<Found> found = new ArrayList<>();
        opened.store()
                .find(opened.ids.value(opened.nameOf(bolt), key))
                .ifPresent(row -> found.add(new Found(Kind.VALUE, row)));
        String stored = opened.keys().write(key);
        for (Kind kind : BY_KEY) {
            List<StateRow> rows = EncodedJson.occursIn(stored)
                    ? new EncodedKeys(opened, bolt).rowsOf(kind, key)
                    : opened.store().rowsOf(opened.namespace(bolt, kind), stored);
            rows.forEach(row -> found.add(new Found(kind, row)));
        }
        return found;
    }

    private List<Object> keysFor(String bolt, String text) {
        List<Object> keys = read(bolt, text);
        List<Object> encoded = new EncodedKeys(storage(), bolt).shownAs(text);
        return encoded.isEmpty() ? keys : encoded;
    }

    private List<Object> read(String bolt, String text) {
        KeyTypes types = keysOf(bolt);
        if (text.startsWith("{")) {
            try {
                Object key = storage().keys().read(text);
                if (storage().keys().write(key).equals(text)) {
                    return List.of(Keys.canonical(key));
                }
            } catch (UndecodableException | JacksonException | IllegalArgumentException notAsStored) {
                // Plain JSON, then.
            }
        }
        return types.read(text);
    }

    private Entry entry(String bolt, Found found) {
        StateRow row = found.row();
        return new Entry(
                textOf(bolt, row.key()),
                found.kind().name().toLowerCase(Locale.ROOT),
                row.value() == null ? null : storage().legible(row.value()),
                found.kind() != Kind.VALUE && isWindowed(bolt) ? Instant.ofEpochMilli(row.start()) : null,
                row.due() == StateRow.NEVER ? null : Instant.ofEpochMilli(row.due()));
    }

    /** Plain text or JSON if that leads back to the key, and else the stored form. */
    private String textOf(String bolt, String stored) {
        if (EncodedJson.occursIn(stored)) {
            return new EncodedKeys(storage(), bolt).textOf(stored);
        }
        try {
            Object key = storage().keys().read(stored);
            String plain =
                    key instanceof String text ? text : JsonMapper.shared().writeValueAsString(key);
            return read(bolt, plain).contains(Keys.canonical(key)) ? plain : stored;
        } catch (UndecodableException | JacksonException ofAnEarlierRelease) {
            return stored;
        }
    }

    private KeyTypes keysOf(String bolt) {
        require(bolt);
        return new KeyTypes(storage().topology(), bolt);
    }

    private boolean isWindowed(String bolt) {
        require(bolt);
        return windowed.get().getOrDefault(bolt, false);
    }

    private void require(String bolt) {
        Map<String, Boolean> bolts = windowed.get();
        if (!bolts.containsKey(bolt)) {
            throw new IllegalArgumentException("There is no bolt '" + bolt + "' with State."
                    + Problems.suggest(bolt, List.copyOf(bolts.keySet())));
        }
    }

    private Storage storage() {
        return storage.get().orElseThrow();
    }
}
