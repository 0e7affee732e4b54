package dev.kedge.internal.spi;

import dev.kedge.Letter;
import dev.kedge.Origin;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A letter that is in no topic. */
public record NotedLetter(
        String id,
        String recordId,
        @Nullable Origin origin,
        @Nullable Object key,
        @Nullable Object value,
        FailureNote note)
        implements Letter {

    @Override
    public @Nullable String component() {
        return note.component();
    }

    @Override
    public @Nullable String error() {
        return note.error();
    }

    @Override
    public @Nullable String stackTrace() {
        return note.stackTrace();
    }

    @Override
    public Instant time() {
        return Instant.ofEpochMilli(note.time());
    }

    /** Without its key and value, which must not reach a log. */
    @Override
    public String toString() {
        return id;
    }
}
