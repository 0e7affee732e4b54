package dev.kedge.internal.codec.json;

import dev.kedge.internal.graph.KeyNotation;
import dev.kedge.internal.spi.Warnings;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/**
 * A part of a key as the JSON of which a row's id is a digest. Rows exist under these ids, so the text has to follow the
 * application's mapper, and all that can be done about that is to warn. Thread-safe.
 */
public final class KeyText {

    private final StoredMappers mappers;
    private final Warnings warnings;
    private final Set<Class<?>> checked = ConcurrentHashMap.newKeySet();

    KeyText(StoredMappers mappers, Warnings warnings) {
        this.mappers = mappers;
        this.warnings = warnings;
    }

    public String of(Object key) {
        String text = write(mappers.ids(), key);
        if (checked.add(key.getClass())) {
            KeyNotation.find(key.getClass()).ifPresent(advice -> warnings.add("A stored key holds " + advice));
            if (!text.equals(write(mappers.plain(), key))) {
                warnings.add(("Keys of the class %s are stored by their JSON, which the application's Jackson settings"
                                + " change. What was stored under other settings is not found, so keep them as they were"
                                + " at first. A key that is a record, text, a number or an Instant is not affected.")
                        .formatted(key.getClass().getName()));
            }
        }
        return text;
    }

    private static String write(JsonMapper mapper, Object key) {
        try {
            return mapper.writer().withAttribute(EncodedJson.AS_KEY, true).writeValueAsString(new TypedJson.Any(key));
        } catch (JacksonException e) {
            throw StoredJson.unwritable(key, e);
        }
    }
}
