package dev.kedge.internal.graph;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A spout, a bolt, or one of Kedge's own components.
 *
 * @param storedName the name that its rows, group, topics and tuple ids have: the one it had first
 * @param where the class that declares it, for messages
 * @param streams what it emits; elsewhere a stream is known by its position here
 * @param keyField for a spout, the field that is the key of what it emits
 * @param timeField for a spout, the field that is the event time of what it emits
 * @param timeUnit the unit of that field, if it holds a number
 */
public record Component(
        String name,
        String storedName,
        Kind kind,
        String where,
        int parallelism,
        int concurrency,
        List<Stream> streams,
        @Nullable String keyField,
        @Nullable String timeField,
        TimeUnit timeUnit) {

    /** Starts the names of the components that Kedge adds. */
    public static final String INTERNAL_PREFIX = "__";

    public enum Kind {
        SPOUT,
        /** A spout that is processed to its end before the others begin. */
        BROADCAST_SPOUT,
        BOLT,
        /** Sends tuples out of the process, and emits nothing. */
        SINK
    }

    public Component {
        streams = List.copyOf(listedFirst(timeField, listedFirst(keyField, streams)));
    }

    public Component(
            String name,
            String storedName,
            Kind kind,
            String where,
            int parallelism,
            int concurrency,
            List<Stream> streams,
            @Nullable String keyField,
            @Nullable String timeField) {
        this(
                name,
                storedName,
                kind,
                where,
                parallelism,
                concurrency,
                streams,
                keyField,
                timeField,
                TimeUnit.MILLISECONDS);
    }

    /**
     * Where a stream lists a spout's key or time field, a stream that does not keeps the record's key or time. State has
     * rows under those keys, so a map or a public field on such a stream must not count.
     */
    private static List<Stream> listedFirst(@Nullable String field, List<Stream> streams) {
        if (field == null
                || streams.stream().noneMatch(each -> each.fields().names().contains(field))) {
            return streams;
        }
        return streams.stream()
                .map(each -> each.fields().names().contains(field)
                        ? each
                        : each.with(each.fields().without(field)))
                .toList();
    }

    /** One that has always had this name. */
    public Component(
            String name,
            Kind kind,
            String where,
            int parallelism,
            int concurrency,
            List<Stream> streams,
            @Nullable String keyField,
            @Nullable String timeField) {
        this(name, name, kind, where, parallelism, concurrency, streams, keyField, timeField);
    }

    public static Component sink(String name, String where, int parallelism) {
        return new Component(name, Kind.SINK, where, parallelism, 1, List.of(), null, null);
    }

    public Component with(List<Stream> others) {
        return new Component(
                name, storedName, kind, where, parallelism, concurrency, others, keyField, timeField, timeUnit);
    }

    public Component withTimeUnit(TimeUnit unit) {
        return new Component(
                        name, storedName, kind, where, parallelism, concurrency, streams, keyField, timeField, unit)
                .tellingImplausibleTimes(millis -> {});
    }

    /** With a listener, which is called on any thread whenever such an event time is read. */
    public Component tellingImplausibleTimes(LongConsumer listener) {
        String field = timeField;
        EventTimes times = new EventTimes(timeUnit, listener);
        return field == null
                ? this
                : with(streams.stream()
                        .map(each -> each.with(each.fields().withTime(field, times)))
                        .toList());
    }

    public boolean isRenamed() {
        return !name.equals(storedName);
    }

    public boolean isSpout() {
        return kind == Kind.SPOUT || kind == Kind.BROADCAST_SPOUT;
    }

    public boolean isInternal() {
        return name.startsWith(INTERNAL_PREFIX);
    }

    /** The position of a stream, or -1. */
    public int indexOf(String stream) {
        return streams.stream().map(Stream::name).toList().indexOf(stream);
    }

    public Optional<Stream> stream(String stream) {
        return streams.stream().filter(each -> each.name().equals(stream)).findFirst();
    }
}
