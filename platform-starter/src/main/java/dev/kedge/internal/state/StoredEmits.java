package dev.kedge.internal.state;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.kedge.NonRetryableException;
import dev.kedge.Origin;
import dev.kedge.internal.codec.UndecodableException;
import dev.kedge.internal.codec.json.JsonCodec;
import dev.kedge.internal.codec.json.LostFields;
import dev.kedge.internal.codec.json.StoredJson;
import dev.kedge.internal.engine.Call;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.engine.Emission;
import dev.kedge.internal.engine.EmitOptions;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Stream;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.json.JsonMapper;

/** What one bolt's calls emitted, as it is kept in their marks. Thread-safe. */
final class StoredEmits {

    /** Not the application's mapper, whose naming strategy must not change a stored format. */
    private static final JsonMapper MAPPER =
            JsonMapper.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();

    private final JsonCodec codec;
    private final Component bolt;
    private final boolean behindMerge;
    private final boolean joins;
    private final LostFields lostFields;
    private final Map<Type, StoredJson<Object>> byType = new ConcurrentHashMap<>();

    /**
     * One emit.
     *
     * @param type the value's class, if it is not the stream's
     * @param json the value as JSON
     * @param input on the first entry, if the tuple may come again under another id
     * @param pair in a join, the pair that it was emitted for
     */
    @JsonInclude(JsonInclude.Include.NON_EMPTY)
    record Entry(
            String stream,
            @Nullable String type,
            String json,
            @Nullable Boolean unanchored,
            @Nullable Integer task,
            @Nullable Map<String, String> annotations,
            @Nullable Input input,
            @Nullable Pair pair) {}

    /** What the ids of a pair's emits start with, and their event time. */
    record Pair(String path, long time) {}

    /**
     * The tuple that was applied.
     *
     * @param path what the ids of the emits start with
     * @param offsets for each {@code topic:partition}, the least and greatest offset among its records; null if a
     *     record has no offset that a replay would keep
     */
    record Input(String path, @Nullable Map<String, List<Long>> offsets) {
        static Input of(Delivery tuple, String path) {
            Map<String, List<Long>> offsets = new TreeMap<>();
            for (Origin origin : tuple.origins()) {
                if (origin.topic() == null) {
                    return new Input(path, null);
                }
                offsets.merge(
                        partitionOf(origin),
                        List.of(origin.offset(), origin.offset()),
                        (one, other) ->
                                List.of(Math.min(one.get(0), other.get(0)), Math.max(one.get(1), other.get(1))));
            }
            return new Input(path, offsets);
        }

        /** A replay has at least one of the records again. */
        boolean mayBeReplayedBy(Delivery tuple) {
            return offsets == null
                    || tuple.origins().stream().anyMatch(origin -> {
                        List<Long> range = offsets.get(partitionOf(origin));
                        return range != null && range.get(0) <= origin.offset() && origin.offset() <= range.get(1);
                    });
        }

        private static String partitionOf(Origin origin) {
            return origin.topic() + ':' + origin.partition();
        }
    }

    StoredEmits(JsonCodec codec, Component bolt, boolean behindMerge, boolean joins) {
        this.joins = joins;
        this.behindMerge = behindMerge;
        this.codec = codec;
        this.bolt = bolt;
        this.lostFields = codec.lostFields("A stored emit of '" + bolt.name() + "'");
    }

    /** Whether the path of a keyed call's input is stored with its emits. */
    boolean storesInputs() {
        return behindMerge;
    }

    /** @param input null unless the mark stands for a business key and {@link #storesInputs} */
    @Nullable
    String write(List<Emission> emissions, @Nullable Input input) {
        if (emissions.isEmpty()) {
            return null;
        }

        List<Entry> entries = new ArrayList<>();
        emissions.forEach(emission -> entries.add(entry(emission, entries.isEmpty() ? input : null)));
        return MAPPER.writeValueAsString(entries);
    }

    private Entry entry(Emission emission, @Nullable Input input) {
        Stream stream = bolt.streams().get(emission.stream());
        Object value = emission.value();
        Class<?> named = StreamTypes.toName(value, stream);
        StoredJson<Object> json = json(named == null ? StreamTypes.declared(stream) : named);
        String text = ValueJson.bounded(bolt.name(), json.write(value));
        json.warnIfChanged("What '" + bolt.name() + "' emits on stream '" + stream.name() + "'", value, text);
        EmitOptions options = emission.options();
        return new Entry(
                stream.name(),
                named == null ? null : named.getName(),
                text,
                options.anchored() ? null : true,
                options.task() == EmitOptions.ANY_TASK ? null : options.task(),
                options.annotations(),
                input,
                joins ? new Pair(emission.anchorId(), emission.anchorTime()) : null);
    }

    /**
     * Emits it all again, in order, so that each tuple has the id that it had. What was emitted on a stream that is gone is left out, with a warning.
     *
     * @param sameTuple false if the call's input may be a replay or another tuple. It is then taken for a replay unless
     *     its records show otherwise, since sending twice is better than losing
     * @param mayBeSame what the ids say, which decides if the input was not stored
     */
    void emit(String stored, Call call, boolean sameTuple, boolean mayBeSame) {
        Entry[] entries = MAPPER.readValue(stored, Entry[].class);
        Input input = entries[0].input();
        if (input != null) {
            if (!sameTuple && !input.mayBeReplayedBy(call.input())) {
                return;
            }
            call.emitUnder(input.path());
        } else if (!mayBeSame) {
            return;
        }
        Pair pair = null;
        for (Entry entry : entries) {
            if (entry.pair() != null && !entry.pair().equals(pair)) {
                pair = entry.pair();
                call.emitUnder(pair.path(), pair.time());
            }
            int stream = bolt.indexOf(entry.stream());
            if (stream >= 0) {
                call.emit(
                        stream,
                        value(entry, bolt.streams().get(stream)),
                        new EmitOptions(
                                entry.unanchored() == null,
                                Objects.requireNonNullElse(entry.task(), EmitOptions.ANY_TASK),
                                Objects.requireNonNullElse(entry.annotations(), Map.of())));
            } else {
                codec.warnings()
                        .add(
                                ("A record came again that '%s' had applied, but what it emitted then on the stream '%s' was not"
                                                + " sent again, because it no longer has that stream. If the stream was renamed, its readers may lack those tuples.")
                                        .formatted(bolt.name(), entry.stream()));
            }
        }
    }

    private Object value(Entry entry, Stream stream) {
        try {
            return json(StreamTypes.named(entry.type(), stream)).read(entry.json(), lostFields);
        } catch (UndecodableException | ClassNotFoundException e) {
            throw new NonRetryableException(
                    "'%s' has handled this record before, but what it emitted on stream '%s' cannot be read: %s"
                            .formatted(bolt.name(), stream.name(), e.getMessage()),
                    e);
        }
    }

    private StoredJson<Object> json(Type type) {
        return byType.computeIfAbsent(type, codec::stored);
    }
}
