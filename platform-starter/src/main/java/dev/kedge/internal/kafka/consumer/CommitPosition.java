package dev.kedge.internal.kafka.consumer;

import dev.kedge.internal.engine.FutureTimes;
import dev.kedge.internal.engine.Progress;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * An offset below which every record is finished, with what {@link Progress.Partition} says of those records. All but
 * the offset travels in the commit's metadata, as {@code kedge/1 <eventTime> <lastDated>} and then {@code name=value}
 * fields in the order of their names. A reader passes over fields that it does not know.
 *
 * @param fields all but {@code future}. Neither a name nor a value holds a space
 */
public record CommitPosition(
        long offset, long eventTime, long lastDated, FutureTimes future, Map<String, String> fields) {

    private static final String VERSION = "kedge/1";
    private static final String UNKNOWN = "-";
    private static final String FUTURE = "future";
    private static final String EPOCH = "epoch";
    private static final Pattern METADATA = Pattern.compile(VERSION + " (-|-?\\d{1,18}) (-|\\d{1,18})( .*)?");
    private static final Pattern FIELD = Pattern.compile(" ([^ =]+)=([^ ]+)");
    private static final Pattern TIME = Pattern.compile("\\d{1,18}");
    private static final Pattern NUMBER = Pattern.compile("\\d{1,9}");

    public CommitPosition {
        fields = Map.copyOf(fields);
    }

    CommitPosition(long offset, long eventTime, long lastDated) {
        this(offset, eventTime, lastDated, FutureTimes.EMPTY, Map.of());
    }

    static CommitPosition at(long offset) {
        return new CommitPosition(offset, Progress.NONE, Progress.NONE);
    }

    /** A commit by a listener or a tool has no times and no fields. */
    public static CommitPosition of(OffsetAndMetadata commit) {
        Matcher metadata = METADATA.matcher(commit.metadata());
        if (!metadata.matches()) {
            return at(commit.offset());
        }
        Map<String, String> fields = new HashMap<>();
        FIELD.matcher(commit.metadata()).results().forEach(field -> fields.put(field.group(1), field.group(2)));
        FutureTimes future = parseTimes(fields.remove(FUTURE));
        return new CommitPosition(commit.offset(), parse(metadata.group(1)), parse(metadata.group(2)), future, fields);
    }

    @Nullable
    String field(String name) {
        return fields.get(name);
    }

    Optional<Integer> number(String name) {
        return Optional.ofNullable(field(name))
                .filter(NUMBER.asMatchPredicate())
                .map(Integer::valueOf);
    }

    /**
     * The epoch of the record at the offset or before it. It is a field, and not the commit's own epoch, because a
     * consumer acts on that at once, before anyone has checked that it is an epoch of this topic.
     */
    public Optional<Integer> leaderEpoch() {
        return number(EPOCH);
    }

    CommitPosition withLeaderEpoch(Optional<Integer> epoch) {
        return with(EPOCH, epoch.map(String::valueOf).orElse(null));
    }

    /** At a position in a log whose offsets are not this one's. The event times still hold. */
    CommitPosition movedTo(OffsetAndMetadata position) {
        return new CommitPosition(position.offset(), eventTime, Progress.NONE, future, fields)
                .withLeaderEpoch(position.leaderEpoch());
    }

    /** @param value null to leave the field out */
    CommitPosition with(String name, @Nullable String value) {
        Map<String, String> changed = new HashMap<>(fields);
        changed.compute(name, (same, old) -> value);
        return new CommitPosition(offset, eventTime, lastDated, future, changed);
    }

    OffsetAndMetadata toCommit() {
        Map<String, String> all = new TreeMap<>(fields);
        if (!future.times().isEmpty()) {
            all.put(FUTURE, future.times().stream().map(String::valueOf).collect(Collectors.joining(",")));
        }
        StringBuilder metadata = new StringBuilder(VERSION + ' ' + format(eventTime) + ' ' + format(lastDated));
        all.forEach(
                (name, value) -> metadata.append(' ').append(name).append('=').append(value));
        return new OffsetAndMetadata(offset, metadata.toString());
    }

    private static FutureTimes parseTimes(@Nullable String times) {
        return times == null
                ? FutureTimes.EMPTY
                : new FutureTimes(Arrays.stream(times.split(",", -1))
                        .filter(TIME.asMatchPredicate())
                        .map(Long::valueOf)
                        .distinct()
                        .sorted()
                        .toList());
    }

    private static long parse(String number) {
        return number.equals(UNKNOWN) ? Progress.NONE : Long.parseLong(number);
    }

    private static String format(long number) {
        return number == Progress.NONE ? UNKNOWN : Long.toString(number);
    }
}
