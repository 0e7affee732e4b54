package dev.kedge.internal.state.change;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kedge.internal.state.Storage;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.StateRow;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The row in which the store remembers the topology. docs/stored-formats.md gives the layout. One thread at a time. */
final class TopologyRow {

    private static final Logger LOG = LoggerFactory.getLogger(TopologyRow.class);
    private static final String NAME = "__topology";
    private static final String KEY = "{\"list\":[\"" + NAME + "\"]}";
    private static final int VERSION = 1;

    /** Not the application's mapper, whose naming strategy must not change a stored format. */
    private static final JsonMapper MAPPER =
            JsonMapper.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();

    private final Storage storage;
    private final Namespace namespace;
    private final UUID id;

    /** As it was last read. */
    private @Nullable StateRow row;

    /** @param bolts by their {@link RowNames} */
    record Content(int version, NavigableMap<String, BoltHistory> bolts) {}

    TopologyRow(Storage storage) {
        this.storage = storage;
        this.namespace = storage.namespace("", Namespace.Kind.PARKED);
        this.id = UUID.nameUUIDFromBytes((namespace.bolt() + NAME).getBytes(UTF_8));
    }

    /** Empty if a later release has written it, and so it must be left alone. */
    Optional<NavigableMap<String, BoltHistory>> read() {
        row = storage.store().find(id).orElse(null);
        String json = row == null ? null : row.value();
        try {
            JsonNode tree = MAPPER.readTree(json == null ? "{}" : json);
            if (tree.path("version").asInt(VERSION) > VERSION) {
                return Optional.empty();
            }
            return Optional.of(
                    tree.hasNonNull("bolts")
                            ? MAPPER.readerFor(Content.class)
                                    .<Content>readValue(tree)
                                    .bolts()
                            : new TreeMap<>());
        } catch (JacksonException e) {
            LOG.warn("The store's record of the topology is damaged, and is begun anew: {}", e.getOriginalMessage());
            return Optional.of(new TreeMap<>());
        }
    }

    /** False if another replica has written it since it was read. */
    boolean replace(NavigableMap<String, BoltHistory> bolts) {
        Long version = row == null ? null : row.version();
        String json = MAPPER.writeValueAsString(new Content(VERSION, bolts));
        return storage.store()
                .replace(
                        namespace,
                        version,
                        new StateRow(id, version == null ? 0 : version + 1, KEY, json, 0, StateRow.NEVER));
    }
}
