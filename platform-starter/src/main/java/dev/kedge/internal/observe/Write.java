package dev.kedge.internal.observe;

import java.util.Map;
import java.util.function.Supplier;

/**
 * An operation whose parameters have been read, and that has done nothing yet.
 *
 * @param action carries it out, and gives the fields of the answer
 */
record Write(Supplier<Preview> preview, Supplier<Map<String, Object>> action) {

    /**
     * What a write would touch.
     *
     * @param count of the spouts, records, letters, entries or bolts that it would change
     * @param parameters to add to the request, so that it touches nothing that has come since
     */
    record Preview(String text, long count, Map<String, String> parameters) {

        Preview(String text, long count) {
            this(text, count, Map.of());
        }
    }
}
