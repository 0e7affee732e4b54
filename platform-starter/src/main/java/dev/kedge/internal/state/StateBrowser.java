package dev.kedge.internal.state;

import dev.kedge.internal.codec.UndecodableException;
import dev.kedge.internal.codec.json.EncodedJson;
import dev.kedge.internal.graph.Keys;
import dev.kedge.internal.graph.Problems;
import dev.kedge.internal.spi.StoredState;
import dev.kedge.internal.state.store.MapEntry;
import dev.kedge.internal.state.store.Namespace.Kind;
import dev.kedge.internal.state.store.StateRow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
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

    private static final List<Kind> MAPS =
            Arrays.stream(Kind.values()).filter(Kind::isMap).toList();

    /** The kind of row that a page goes on with, unless that is the first, and the id that it goes on after. */
    private static final Pattern ROW_CURSOR = Pattern.compile("(?:([A-Z]+):)?([0-9a-f-]{36})");

    /** The id of a map, and the position that a page goes on from. */
    private static final Pattern ENTRY_CURSOR = Pattern.compile("([0-9a-f-]{36}):((?:[0-9a-f]{2})*+)");

    private final Supplier<Optional<Storage>> storage;
    private final Runnable refresh;
    private final Supplier<Map<String, BoltState>> bolts;

    private record Found(Kind kind, StateRow row) {
        String id() {
            return row.id().toString();
        }
    }

    /**
     * @param refresh makes sure that the storage names the rows that are in force
     * @param bolts those that keep something for their keys
     */
    public StateBrowser(Supplier<Optional<Storage>> storage, Runnable refresh, Supplier<Map<String, BoltState>> bolts) {
        this.storage = storage;
        this.refresh = refresh;
        this.bolts = bolts;
    }

    @Override
    public List<Bolt> bolts() {
        return new TreeSet<>(bolts.get().keySet()).stream().map(this::describe).toList();
    }

    private Bolt describe(String bolt) {
        TimeRules time = stateOf(bolt).time();
        return new Bolt(
                bolt,
                keysOf(bolt).fieldNames(),
                time != null && !(time instanceof IntervalJoin),
                TimeLabels.kindOf(time),
                time == null ? null : TimeLabels.of(time));
    }

    @Override
    public List<Entry> lookUp(String bolt, String key) {
        refresh.run();
        return keysFor(bolt, key).stream()
                .flatMap(each -> Stream.concat(byId(bolt, each).stream(), byKey(bolt, each).stream()))
                .map(found -> entry(bolt, found))
                .toList();
    }

    @Override
    public Page contents(String bolt, String key, @Nullable String after, int limit) {
        refresh.run();
        requirePage(limit);
        MatchResult cursor = after == null ? null : parse(ENTRY_CURSOR, after);
        List<Found> maps = keysFor(bolt, key).stream()
                .flatMap(each -> byId(bolt, each).stream())
                .filter(found -> found.kind().isMap())
                .filter(found -> cursor == null || found.id().compareTo(cursor.group(1)) >= 0)
                .sorted(Comparator.comparing(Found::id))
                .toList();
        List<Entry> entries = new ArrayList<>();
        for (Found map : maps) {
            String from = cursor != null && map.id().equals(cursor.group(1)) ? cursor.group(2) : EntryPositions.FIRST;
            String text = textOf(bolt, map.row().key());
            for (MapEntry entry :
                    new MapContents(storage().store(), map.row()).from(from, limit + 1 - entries.size())) {
                if (entries.size() == limit) {
                    return new Page(entries, map.id() + ':' + entry.position());
                }
                entries.add(shown(bolt).of(text, map.kind(), entry));
            }
        }
        return new Page(entries, null);
    }

    /** All of a key's {@code StateMap}, in its order. It is for tests, whose maps are small. */
    public Map<Object, Object> mapOf(String bolt, @Nullable Object key) {
        BoltState state = stateOf(bolt);
        if (state.map() == null) {
            throw new IllegalArgumentException("'" + bolt + "' has no StateMap");
        }
        keysOf(bolt).check(key);
        refresh.run();
        Map<Object, Object> all = new LinkedHashMap<>();
        for (Found found : byId(bolt, Keys.canonical(key))) {
            if (found.kind() == Kind.MAP) {
                new MapContents(storage().store(), found.row())
                        .from(EntryPositions.FIRST, Integer.MAX_VALUE).stream()
                                .map(entry -> state.read(found.row(), entry))
                                .forEach(entry -> all.put(entry.getKey(), entry.getValue()));
            }
        }
        return all;
    }

    @Override
    public Page page(String bolt, @Nullable String after, int limit) {
        refresh.run();
        requirePage(limit);
        List<Kind> kinds = List.copyOf(stateOf(bolt).kinds());
        MatchResult cursor = after == null ? null : parse(ROW_CURSOR, after);
        int first = cursor == null || cursor.group(1) == null
                ? 0
                : kinds.stream().map(Kind::name).toList().indexOf(cursor.group(1));
        if (first < 0) {
            throw unknownCursor();
        }
        List<Found> found = new ArrayList<>();
        for (int i = first; i < kinds.size() && found.size() <= limit; i++) {
            Kind kind = kinds.get(i);
            UUID last = cursor == null || i > first ? null : UUID.fromString(cursor.group(2));
            storage()
                    .store()
                    .page(storage().namespace(bolt, kind), last, limit + 1 - found.size())
                    .forEach(row -> found.add(new Found(kind, row)));
        }
        List<Entry> entries =
                found.stream().limit(limit).map(each -> entry(bolt, each)).toList();
        if (found.size() <= limit) {
            return new Page(entries, null);
        }
        Found last = found.get(limit - 1);
        return new Page(entries, (last.kind() == kinds.get(0) ? "" : last.kind().name() + ':') + last.id());
    }

    private static void requirePage(int limit) {
        if (limit < 1 || limit > LARGEST_PAGE) {
            throw new IllegalArgumentException("A page has 1 to " + LARGEST_PAGE + " entries, not " + limit);
        }
    }

    private static MatchResult parse(Pattern form, String cursor) {
        Matcher matcher = form.matcher(cursor);
        if (!matcher.matches()) {
            throw unknownCursor();
        }
        return matcher;
    }

    private static IllegalArgumentException unknownCursor() {
        return new IllegalArgumentException("'after' must be the 'next' of an earlier page of the same list");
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

    /**
     * Maps go first, since they make panes for as long as they are there. A value whose timer passes meanwhile gets
     * another id, so it looks again if a row was missing.
     */
    private int erase(String bolt, List<Object> keys) {
        refresh.run();
        int erased = 0;
        for (Object key : keys) {
            List<UUID> ids = idsOf(byId(bolt, key));
            erased += ids.isEmpty() ? 0 : storage().store().erase(ids);
            int deleted;
            do {
                ids = idsOf(byKey(bolt, key));
                deleted = ids.isEmpty() ? 0 : storage().store().erase(ids);
                erased += deleted;
            } while (deleted < ids.size());
        }
        storage().clearCache(bolt);
        // The key may be what is to be forgotten.
        LOG.info("Cleared a key of '{}', which had {} values, maps or panes", bolt, erased);
        return erased;
    }

    private static List<UUID> idsOf(List<Found> found) {
        return found.stream().map(each -> each.row().id()).distinct().toList();
    }

    /** Its value and maps, also those that the bolt no longer reads. */
    private List<Found> byId(String bolt, Object key) {
        Storage opened = storage();
        List<Found> found = new ArrayList<>();
        UUID value = opened.ids.value(opened.nameOf(bolt), key);
        opened.store().find(value).ifPresent(row -> found.add(new Found(Kind.VALUE, row)));
        for (Kind kind : MAPS) {
            opened.store().find(opened.ids.map(kind, value)).ifPresent(row -> found.add(new Found(kind, row)));
        }
        return found;
    }

    private List<Found> byKey(String bolt, Object key) {
        Storage opened = storage();
        List<Found> found = new ArrayList<>();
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
        return shown(bolt).of(textOf(bolt, found.row().key()), found.kind(), found.row());
    }

    private ShownRows shown(String bolt) {
        return new ShownRows(storage(), stateOf(bolt).time());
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
        stateOf(bolt);
        return new KeyTypes(storage().topology(), bolt);
    }

    private BoltState stateOf(String bolt) {
        BoltState state = bolts.get().get(bolt);
        if (state == null) {
            throw new IllegalArgumentException("There is no bolt '" + bolt + "' with State."
                    + Problems.suggest(bolt, List.copyOf(bolts.get().keySet())));
        }
        return state;
    }

    private Storage storage() {
        return storage.get().orElseThrow();
    }
}
