package dev.kedge.internal.state;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.kedge.RetryLaterException;
import dev.kedge.internal.state.store.MapEntry;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/**
 * What the row of a map holds. Most maps are small, and are read and written whole with the rest of a round. A stored
 * format.
 *
 * @param entries never changed; null if they are in the table of entries
 * @param stamp random, so that each write of such a map changes its row
 */
record MapRow(@Nullable NavigableMap<String, MapEntry> entries, long stamp) {

    private static final int VERSION = 1;
    private static final int MOST_ENTRIES = 64;
    private static final long MOST_WEIGHT = 16 << 10;
    private static final JsonMapper MAPPER = JsonMapper.builder()
            .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .build();

    /** @param entries each as its position, key and value */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Stored(
            int version,
            @Nullable List<List<String>> entries,
            @Nullable Long stamp) {}

    static boolean canHold(Collection<MapEntry> entries) {
        return entries.size() <= MOST_ENTRIES
                && entries.stream().mapToLong(MapEntry::weight).sum() <= MOST_WEIGHT;
    }

    static MapRow read(String json) {
        Stored stored = MAPPER.readValue(json, Stored.class);
        if (stored.version() != VERSION) {
            throw new RetryLaterException("A later release of Kedge has written the row of a map");
        }
        if (stored.entries() == null) {
            return new MapRow(null, Objects.requireNonNull(stored.stamp()));
        }
        NavigableMap<String, MapEntry> entries = new TreeMap<>();
        stored.entries().forEach(each -> entries.put(each.get(0), new MapEntry(each.get(0), each.get(1), each.get(2))));
        return new MapRow(entries, 0);
    }

    String json() {
        if (entries == null) {
            return MAPPER.writeValueAsString(new Stored(VERSION, null, stamp));
        }
        List<List<String>> texts = entries.values().stream()
                .map(entry -> List.of(entry.position(), entry.key(), Objects.requireNonNull(entry.value())))
                .toList();
        return MAPPER.writeValueAsString(new Stored(VERSION, texts, null));
    }
}
