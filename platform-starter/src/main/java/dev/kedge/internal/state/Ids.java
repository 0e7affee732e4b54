package dev.kedge.internal.state;

import dev.kedge.internal.codec.json.JsonCodec;
import dev.kedge.internal.codec.json.KeyText;
import dev.kedge.internal.graph.Fields;
import dev.kedge.internal.graph.Keys;
import dev.kedge.internal.state.store.MarkId;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.RowDigest;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What each kind of stored row stands for, as the parts of its {@link RowDigest}. This is a stored format. */
final class Ids {

    private final KeyText other;

    Ids(JsonCodec json) {
        this.other = json.keyText();
    }

    MarkId.Digest businessMark(String bolt, String handler, List<@Nullable Object> key) {
        return new MarkId.Digest(of("business", bolt, handler, key));
    }

    MarkId.Digest lastingMark(String bolt, MarkId mark) {
        return new MarkId.Digest(of("lasting", mark.rowId(bolt).toString()));
    }

    MarkId.Digest rerunMark(String bolt, MarkId mark, long permitted) {
        return new MarkId.Digest(of("rerun", mark.rowId(bolt).toString(), permitted));
    }

    long tuple(String tupleId) {
        return of(tupleId).getMostSignificantBits();
    }

    UUID value(String bolt, @Nullable Object key) {
        return of("value", bolt, key);
    }

    UUID pane(String bolt, Object key, long start, long end) {
        return of("pane", bolt, key, start, end);
    }

    UUID map(Namespace.Kind kind, UUID value) {
        return of("map", kind.name(), value.toString());
    }

    UUID entry(Object key) {
        return of("entry", key);
    }

    UUID session(UUID map, long start, long end) {
        return of("session", map.toString(), start, end);
    }

    UUID joined(String tupleId) {
        return of("joined", tupleId);
    }

    UUID pair(String bolt, String left, String right) {
        return of("pair", bolt, left, right);
    }

    UUID parked(String application, String name, Object key) {
        return of("parked", application, name, key);
    }

    UUID own(String application, String name, String subject) {
        return of("own", application, name, subject);
    }

    private UUID of(@Nullable Object... parts) {
        RowDigest digest = new RowDigest();
        for (Object part : parts) {
            add(digest, Keys.canonical(part));
        }
        return digest.finish();
    }

    private void add(RowDigest digest, Object key) {
        if (key instanceof String text) {
            digest.addText('s', text);
        } else if (key instanceof Long number) {
            digest.addNumber('l', number);
        } else if (key == Keys.NULL) {
            digest.addNumber('n', 0);
        } else if (key instanceof Keys.Bytes bytes) {
            digest.addBytes('b', bytes.content());
        } else if (key instanceof Enum<?> constant) {
            digest.addText('e', constant.name());
        } else if (key instanceof List<?> parts) {
            addAll(digest, '[', parts);
        } else if (key instanceof Record) {
            addAll(digest, 'r', Fields.of(key.getClass()).valuesOf(key));
        } else if (key instanceof Set<?> members) {
            addAll(digest, '{', inAnyOrder(members.stream()));
        } else if (key instanceof Map<?, ?> map) {
            addAll(digest, 'm', inAnyOrder(map.entrySet().stream().map(e -> Arrays.asList(e.getKey(), e.getValue()))));
        } else {
            digest.addText('j', other.of(key));
        }
    }

    private List<String> inAnyOrder(Stream<?> members) {
        return members.map(member -> of(new Object[] {member}).toString())
                .sorted()
                .toList();
    }

    private void addAll(RowDigest digest, char tag, List<? extends @Nullable Object> parts) {
        digest.addNumber(tag, parts.size());
        parts.forEach(part -> add(digest, Keys.canonical(part)));
    }
}
