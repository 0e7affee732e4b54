package dev.kedge.internal.state.store;

import org.jspecify.annotations.Nullable;

/**
 * One entry of a key's map.
 *
 * @param position bytes in lower-case hexadecimal, which name it and give its order. At most {@link #LONGEST_POSITION}
 * @param value null only in {@link EntryChanges}, where it removes the entry
 */
public record MapEntry(
        String position, String key, @Nullable String value) {

    /** In bytes. Every supported database can index that many. */
    public static final int LONGEST_POSITION = 2_048;

    /** The least position that follows it. */
    public String next() {
        return position + "00";
    }

    /** About what it takes on the heap. */
    public long weight() {
        return 128L + position.length() + key.length() + (value == null ? 0 : value.length());
    }
}
