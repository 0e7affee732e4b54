package dev.kedge.internal.window;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kedge.internal.spi.FailureNote;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.StateRow;
import dev.kedge.internal.state.store.Store;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * Why a bolt's panes or expired values were dead-lettered, in a row beside each, whose key is that one's id. The letter
 * in Kafka says so too, but cannot be looked up, and may expire first. Thread-safe.
 */
final class DueNotes {

    private static final int VERSION = 1;
    private static final JsonMapper JSON = JsonMapper.shared();

    private final Store store;
    private final Namespace namespace;

    DueNotes(Store store, Namespace namespace) {
        this.store = store;
        this.namespace = namespace;
    }

    private static UUID idOf(UUID row) {
        return UUID.nameUUIDFromBytes(("failure of " + row).getBytes(UTF_8));
    }

    void put(UUID row, FailureNote note) {
        ObjectNode value = JSON.createObjectNode()
                .put("version", VERSION)
                .put("component", note.component())
                .put("error", note.error())
                .put("stackTrace", note.stackTrace())
                .put("time", note.time());
        store.put(
                namespace,
                new StateRow(
                        idOf(row),
                        note.time(),
                        JSON.writeValueAsString(row),
                        JSON.writeValueAsString(value),
                        0,
                        StateRow.NEVER));
    }

    /** Those that there are, by the ids of their rows. A note of another version counts as none. */
    Map<UUID, FailureNote> find(Collection<UUID> rows) {
        Map<UUID, FailureNote> found = new HashMap<>();
        for (StateRow note : read(rows.stream().map(DueNotes::idOf).toList()).values()) {
            JsonNode value = JSON.readTree(String.valueOf(note.value()));
            if (value.path("version").asInt(0) == VERSION) {
                found.put(
                        rowOf(note),
                        new FailureNote(
                                value.path("component").stringValue(null),
                                value.path("error").stringValue(null),
                                value.path("stackTrace").stringValue(null),
                                value.path("time").asLong()));
            }
        }
        return found;
    }

    void delete(Collection<UUID> rows) {
        store.delete(rows.stream().map(DueNotes::idOf).toList());
    }

    /** Deletes the notes of rows that have gone some other way, as with a key that was cleared. */
    void sweep(long deadRows) {
        if (store.count(namespace) <= deadRows) {
            return;
        }
        List<StateRow> page = store.rows(namespace, null, DueRows.PAGE);
        while (!page.isEmpty()) {
            List<UUID> rows = page.stream().map(DueNotes::rowOf).toList();
            Map<UUID, StateRow> kept = read(rows);
            delete(rows.stream().filter(row -> !kept.containsKey(row)).toList());
            page = store.rows(namespace, page.get(page.size() - 1), DueRows.PAGE);
        }
    }

    private static UUID rowOf(StateRow note) {
        return JSON.readValue(note.key(), UUID.class);
    }

    private Map<UUID, StateRow> read(List<UUID> ids) {
        return ids.isEmpty()
                ? Map.of()
                : store.read(namespace.bolt(), List.of(), ids).rows();
    }
}
