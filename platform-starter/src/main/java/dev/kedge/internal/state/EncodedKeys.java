package dev.kedge.internal.state;

import dev.kedge.internal.codec.UndecodableException;
import dev.kedge.internal.codec.json.EncodedJson;
import dev.kedge.internal.codec.json.LegibleJson;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.Namespace.Kind;
import dev.kedge.internal.state.store.StateRow;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/**
 * Finds one bolt's keys that a codec wrote. One key has other stored texts under other schemas, and its legible text
 * cannot be turned into it, so this goes through the rows.
 */
record EncodedKeys(Storage storage, String bolt) {

    private static final int PAGE = 100;
    private static final int GLANCE = 10;
    private static final List<Kind> KINDS = List.copyOf(EnumSet.complementOf(EnumSet.of(Kind.PARKED)));

    /** The stored form where nothing else is sure to tell two keys apart. */
    String textOf(String stored) {
        try {
            return EncodedJson.isOpaque(stored)
                    ? stored
                    : LegibleJson.of(storage.keys().read(stored));
        } catch (UndecodableException | JacksonException ofAnEarlierRelease) {
            return stored;
        }
    }

    /** Those whose {@link #textOf text} is this JSON. A bolt whose first rows have other keys is not gone through. */
    List<Object> shownAs(String text) {
        String wanted;
        try {
            wanted = JsonMapper.shared().readTree(text).toString();
        } catch (JacksonException notJson) {
            return List.of();
        }
        Map<UUID, Object> found = new LinkedHashMap<>();
        for (Kind kind : KINDS) {
            if (storage.store().page(storage.namespace(bolt, kind), null, GLANCE).stream()
                    .noneMatch(row -> EncodedJson.occursIn(row.key()))) {
                continue;
            }
            pages(kind)
                    .flatMap(List::stream)
                    .map(StateRow::key)
                    .filter(stored -> EncodedJson.occursIn(stored)
                            && List.of(text, wanted).contains(textOf(stored)))
                    .flatMap(stored -> read(stored).stream())
                    .forEach(key -> found.putIfAbsent(idOf(key), key));
        }
        return List.copyOf(found.values());
    }

    List<StateRow> rowsOf(Kind kind, Object key) {
        UUID id = idOf(key);
        return pages(kind)
                .flatMap(List::stream)
                .filter(row ->
                        read(row.key()).map(this::idOf).filter(id::equals).isPresent())
                .toList();
    }

    private Optional<Object> read(String stored) {
        try {
            return Optional.ofNullable(storage.keys().read(stored));
        } catch (UndecodableException | JacksonException ofAnEarlierRelease) {
            return Optional.empty();
        }
    }

    private UUID idOf(Object key) {
        return storage.ids.value(bolt, key);
    }

    private Stream<List<StateRow>> pages(Kind kind) {
        Namespace namespace = storage.namespace(bolt, kind);
        return Stream.iterate(
                page(namespace, null),
                page -> !page.isEmpty(),
                page -> page.size() < PAGE
                        ? List.of()
                        : page(namespace, page.get(PAGE - 1).id()));
    }

    private List<StateRow> page(Namespace namespace, @Nullable UUID after) {
        return storage.store().page(namespace, after, PAGE);
    }
}
