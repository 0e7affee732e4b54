package dev.kedge.internal.kafka.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kedge.internal.engine.Failure;
import dev.kedge.internal.kafka.consumer.TopicIdentity;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.listener.ListenerExecutionFailedException;
import org.springframework.kafka.support.KafkaHeaders;

/** The headers of a dead letter, version 1: Spring Kafka's, bounded, and Kedge's own. */
public final class DeadLetterFormat {

    static final String COMPONENT = "kedge-component";
    static final String VERSION = "kedge-dlt-version";

    /** On a JSON letter only, which has no place in a log to be known by. */
    static final String ID = "kedge-id";

    /** On a replayed letter, and on the letter of one that failed again: when its record's first letter was written. */
    private static final String FIRST_FAILURE = "kedge-first-failure";

    private static final String RECEIPT = "kedge-replay";

    /** Where Kedge, Spring's retry topics, Spring Cloud Stream, Kafka Connect and Kafka Streams name a letter's topic. */
    private static final List<String> SOURCE_TOPIC = List.of(
            KafkaHeaders.DLT_ORIGINAL_TOPIC,
            KafkaHeaders.ORIGINAL_TOPIC,
            "x-original-topic",
            "__connect.errors.topic",
            "__streams.errors.topic");

    private static final byte[] CURRENT = {'1'};

    private static final List<String> ORIGIN = List.of(
            KafkaHeaders.DLT_ORIGINAL_TOPIC,
            KafkaHeaders.DLT_ORIGINAL_PARTITION,
            KafkaHeaders.DLT_ORIGINAL_OFFSET,
            KafkaHeaders.DLT_ORIGINAL_TIMESTAMP,
            KafkaHeaders.DLT_ORIGINAL_TIMESTAMP_TYPE,
            KafkaHeaders.DLT_ORIGINAL_CONSUMER_GROUP);

    private static final List<String> VERDICT = List.of(
            KafkaHeaders.DLT_EXCEPTION_FQCN,
            KafkaHeaders.DLT_EXCEPTION_CAUSE_FQCN,
            KafkaHeaders.DLT_EXCEPTION_MESSAGE,
            KafkaHeaders.DLT_EXCEPTION_STACKTRACE,
            COMPONENT,
            VERSION);

    /** How much a letter says of its failure, in characters. Each is tried when the one before is too large. */
    public enum Detail {
        FULL(1024, 8192),
        BRIEF(256, 0),
        /** Where it came from and which component failed, but not why. */
        ORIGIN_ONLY(0, 0),
        /** Nothing but the record. */
        BARE(0, 0);

        private final int message;
        private final int stackTrace;

        Detail(int message, int stackTrace) {
            this.message = message;
            this.stackTrace = stackTrace;
        }
    }

    /**
     * On the replay topic: which call of a replay made the copy, and of which letter.
     *
     * @param chosen whether the call may have left earlier letters waiting
     */
    record Receipt(long call, TopicPartition partition, long offset, TopicIdentity topic, boolean chosen) {

        private static final String CHOSEN = " chosen";
        private static final String NO_ID = "-";
        private static final Pattern TEXT =
                Pattern.compile("(\\d{1,19}) (\\S+) (\\d{1,9}) (\\d{1,18}) (\\S+)(" + CHOSEN + ")?");

        /** Null if the copy has none. */
        static @Nullable Receipt of(ConsumerRecord<byte[], byte[]> copy) {
            Matcher parts = TEXT.matcher(String.valueOf(text(copy.headers(), RECEIPT)));
            return parts.matches()
                    ? new Receipt(
                            Long.parseUnsignedLong(parts.group(1)),
                            new TopicPartition(parts.group(2), Integer.parseInt(parts.group(3))),
                            Long.parseLong(parts.group(4)),
                            new TopicIdentity(parts.group(5).equals(NO_ID) ? null : parts.group(5)),
                            parts.group(6) != null)
                    : null;
        }

        void addTo(Headers headers) {
            replace(
                    headers,
                    RECEIPT,
                    call + " " + partition.topic() + " " + partition.partition() + " " + offset + " "
                            + Objects.requireNonNullElse(topic.id(), NO_ID) + (chosen ? CHOSEN : ""));
        }
    }

    /** A record that has come back from a letter. */
    private static final class Replayed extends ConsumerRecord<byte[], byte[]> {

        private final @Nullable Header firstFailure;

        Replayed(ConsumerRecord<byte[], byte[]> copy, Headers headers, Headers own) {
            super(
                    Objects.requireNonNull(text(headers, KafkaHeaders.DLT_ORIGINAL_TOPIC)),
                    bytes(headers, KafkaHeaders.DLT_ORIGINAL_PARTITION).getInt(),
                    bytes(headers, KafkaHeaders.DLT_ORIGINAL_OFFSET).getLong(),
                    bytes(headers, KafkaHeaders.DLT_ORIGINAL_TIMESTAMP).getLong(),
                    TimestampType.LOG_APPEND_TIME
                                    .toString()
                                    .equals(text(headers, KafkaHeaders.DLT_ORIGINAL_TIMESTAMP_TYPE))
                            ? TimestampType.LOG_APPEND_TIME
                            : TimestampType.CREATE_TIME,
                    copy.serializedKeySize(),
                    copy.serializedValueSize(),
                    copy.key(),
                    copy.value(),
                    own,
                    Optional.empty());
            this.firstFailure = headers.lastHeader(FIRST_FAILURE);
        }
    }

    private DeadLetterFormat() {}

    /** The record's own headers, followed by the letter's. */
    static Headers headersFor(
            ConsumerRecord<byte[], byte[]> record, @Nullable String groupId, Failure failure, Detail detail) {
        Headers headers = new RecordHeaders(record.headers().toArray());
        if (detail == Detail.BARE) {
            return headers;
        }
        ListenerExecutionFailedException wrapper =
                new ListenerExecutionFailedException(wrapperMessage(failure.component()), groupId, failure.cause());
        wrapper.setStackTrace(new StackTraceElement[0]);
        StringWriter trace = new StringWriter();
        wrapper.printStackTrace(new PrintWriter(trace));
        String reason = failure.cause() instanceof Error error
                ? error.toString()
                : failure.cause().getMessage();
        replace(headers, KafkaHeaders.DLT_EXCEPTION_FQCN, wrapper.getClass().getName());
        replace(
                headers,
                KafkaHeaders.DLT_EXCEPTION_MESSAGE,
                wrapper.getMessage() + "; " + Objects.requireNonNullElse(reason, ""));
        replace(headers, KafkaHeaders.DLT_EXCEPTION_STACKTRACE, trace.toString());
        addOrigin(record, headers);
        if (groupId != null) {
            headers.add(KafkaHeaders.DLT_ORIGINAL_CONSUMER_GROUP, groupId.getBytes(UTF_8));
        }
        replace(
                headers,
                KafkaHeaders.DLT_EXCEPTION_CAUSE_FQCN,
                failure.cause().getClass().getName());
        shorten(headers, KafkaHeaders.DLT_EXCEPTION_MESSAGE, detail.message);
        shorten(headers, KafkaHeaders.DLT_EXCEPTION_STACKTRACE, detail.stackTrace);
        if (detail == Detail.ORIGIN_ONLY) {
            VERDICT.forEach(headers::remove);
        }
        if (record instanceof Replayed replayed && replayed.firstFailure != null) {
            headers.add(replayed.firstFailure);
        }
        replace(headers, COMPONENT, failure.component());
        return headers.remove(VERSION).add(VERSION, CURRENT);
    }

    /** After any earlier origin. Spring Kafka's class for this is missing from 4.0. */
    private static void addOrigin(ConsumerRecord<byte[], byte[]> record, Headers headers) {
        headers.add(KafkaHeaders.DLT_ORIGINAL_TOPIC, record.topic().getBytes(UTF_8))
                .add(
                        KafkaHeaders.DLT_ORIGINAL_PARTITION,
                        ByteBuffer.allocate(Integer.BYTES)
                                .putInt(record.partition())
                                .array())
                .add(KafkaHeaders.DLT_ORIGINAL_OFFSET, bigEndian(record.offset()))
                .add(KafkaHeaders.DLT_ORIGINAL_TIMESTAMP, bigEndian(record.timestamp()))
                .add(
                        KafkaHeaders.DLT_ORIGINAL_TIMESTAMP_TYPE,
                        record.timestampType().toString().getBytes(UTF_8));
    }

    private static byte[] bigEndian(long number) {
        return ByteBuffer.allocate(Long.BYTES).putLong(number).array();
    }

    /** For a tree that has no source record. */
    public static Headers headersFor(String id, Failure failure, Detail detail) {
        Headers headers = headersFor(new ConsumerRecord<>("", 0, 0, null, null), null, failure, detail);
        ORIGIN.forEach(headers::remove);
        return detail == Detail.BARE ? headers : headers.add(ID, id.getBytes(UTF_8));
    }

    private static void shorten(Headers headers, String name, int most) {
        String text = text(headers, name);
        headers.remove(name);
        if (text != null && most > 0) {
            replace(headers, name, text.length() <= most ? text : text.substring(0, most - 1) + '…');
        }
    }

    private static void replace(Headers headers, String name, String value) {
        headers.remove(name).add(name, value.getBytes(UTF_8));
    }

    /** Whether the letter is this group's. Several groups can share a dead-letter topic; a bare letter is anyone's. */
    static boolean belongsTo(ConsumerRecord<byte[], byte[]> letter, String groupId) {
        String group = text(letter.headers(), KafkaHeaders.DLT_ORIGINAL_CONSUMER_GROUP);
        return group == null
                ? SOURCE_TOPIC.stream().allMatch(name -> letter.headers().lastHeader(name) == null)
                : group.equals(groupId);
    }

    /** Null if the letter does not say. */
    static @Nullable String failedComponent(ConsumerRecord<byte[], byte[]> letter) {
        return text(letter.headers(), COMPONENT);
    }

    /** As {@link Throwable#toString} gives it. Null if the letter does not say. */
    static @Nullable String error(ConsumerRecord<byte[], byte[]> letter) {
        String cause = text(letter.headers(), KafkaHeaders.DLT_EXCEPTION_CAUSE_FQCN);
        String type = cause == null ? text(letter.headers(), KafkaHeaders.DLT_EXCEPTION_FQCN) : cause;
        String message = Objects.requireNonNullElse(text(letter.headers(), KafkaHeaders.DLT_EXCEPTION_MESSAGE), "");
        String wrapper = wrapperMessage(String.valueOf(failedComponent(letter)));
        if (message.startsWith(wrapper)) {
            message = message.substring(Math.min(message.length(), wrapper.length() + "; ".length()));
        }
        if (type == null || message.isEmpty()) {
            return type;
        }
        return message.startsWith(type) ? message : type + ": " + message;
    }

    private static String wrapperMessage(String component) {
        return "'" + component + "' failed";
    }

    static @Nullable String stackTrace(ConsumerRecord<byte[], byte[]> letter) {
        return text(letter.headers(), KafkaHeaders.DLT_EXCEPTION_STACKTRACE);
    }

    /** The id of a tree that has no source record. Null if the letter does not say. */
    public static @Nullable String treeId(ConsumerRecord<byte[], byte[]> letter) {
        return text(letter.headers(), ID);
    }

    /** The id that a letter with an origin is replayed under, as {@code KafkaMessage} will give it. */
    static String recordId(ConsumerRecord<byte[], byte[]> letter) {
        ConsumerRecord<byte[], byte[]> record = original(letter);
        return record.topic() + ':' + record.partition() + ':' + record.offset() + ':' + record.timestamp();
    }

    /** When the first letter of this letter's record was written, from when state counts its retention. */
    static long firstFailure(ConsumerRecord<byte[], byte[]> letter) {
        ByteBuffer time = bytes(letter.headers(), FIRST_FAILURE);
        return time.remaining() == Long.BYTES ? time.getLong() : letter.timestamp();
    }

    /** A letter's headers on the replay topic: the record's own, and its origin. A bare letter is its own origin. */
    static Headers replayHeaders(ConsumerRecord<byte[], byte[]> letter) {
        String version = text(letter.headers(), VERSION);
        if (version != null && !version.equals(new String(CURRENT, UTF_8))) {
            throw new IllegalStateException("The dead letter at %s-%d@%d was written by a later release of Kedge"
                    .formatted(letter.topic(), letter.partition(), letter.offset()));
        }
        Headers headers = new RecordHeaders(letter.headers().toArray());
        if (!hasOrigin(headers)) {
            addOrigin(letter, headers);
        }
        VERDICT.forEach(headers::remove);
        return firstFailedAt(headers, firstFailure(letter)).add(VERSION, CURRENT);
    }

    static Headers firstFailedAt(Headers headers, long time) {
        return headers.remove(FIRST_FAILURE).add(FIRST_FAILURE, bigEndian(time));
    }

    /** The record that a replayed letter was, in its first place. */
    public static ConsumerRecord<byte[], byte[]> original(ConsumerRecord<byte[], byte[]> replayed) {
        Headers headers = replayed.headers();
        if (!hasOrigin(headers)) {
            return replayed;
        }
        List<Header> own = new ArrayList<>(Arrays.asList(headers.toArray()));
        // A record that was a dead letter to begin with keeps its earlier origin.
        ORIGIN.forEach(name -> own.removeIf(header -> header == headers.lastHeader(name)));
        own.removeIf(header -> List.of(VERSION, FIRST_FAILURE, RECEIPT).contains(header.key()));
        return new Replayed(replayed, headers, new RecordHeaders(own));
    }

    static boolean hasOrigin(Headers headers) {
        return bytes(headers, KafkaHeaders.DLT_ORIGINAL_TOPIC).hasRemaining()
                && bytes(headers, KafkaHeaders.DLT_ORIGINAL_PARTITION).remaining() == Integer.BYTES
                && bytes(headers, KafkaHeaders.DLT_ORIGINAL_OFFSET).remaining() == Long.BYTES
                && bytes(headers, KafkaHeaders.DLT_ORIGINAL_TIMESTAMP).remaining() == Long.BYTES;
    }

    private static ByteBuffer bytes(Headers headers, String name) {
        Header header = headers.lastHeader(name);
        return ByteBuffer.wrap(header == null || header.value() == null ? new byte[0] : header.value());
    }

    private static @Nullable String text(Headers headers, String name) {
        Header header = headers.lastHeader(name);
        return header == null || header.value() == null ? null : new String(header.value(), UTF_8);
    }
}
