package dev.kedge.internal.kafka.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kedge.internal.kafka.AdminCalls;
import dev.kedge.internal.kafka.Connections;
import dev.kedge.internal.kafka.KafkaSettings;
import dev.kedge.internal.kafka.consumer.TopicIdentity;
import dev.kedge.internal.kafka.producer.TopicSpec;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;

/**
 * One replay group's part of the topic that says which letters were replayed or discarded by choice. An entry names one
 * batch of them and the entry before it, and counts once the group's {@linkplain ReplayPosition commit} leads to it. So a
 * commit stays small, a caller that was fenced changes nothing, and resetting the group's offsets makes letters wait
 * again. Confined to one call.
 */
final class WorkLog {

    private static final Map<String, String> KEPT = Map.of(
            TopicConfig.CLEANUP_POLICY_CONFIG,
            TopicConfig.CLEANUP_POLICY_DELETE,
            TopicConfig.RETENTION_MS_CONFIG,
            "-1",
            TopicConfig.RETENTION_BYTES_CONFIG,
            "-1");

    private static final long WRITE_SECONDS = 90;

    /** The offsets, in this topic, of the entries at either end. */
    record Chain(long first, long last) {}

    /**
     * Version 1.
     *
     * @param topic the dead-letter topic
     * @param position no letter before it waits
     * @param previous null for the first of a chain
     * @param runs the batch, as {@link OffsetSet#runs}
     */
    record Entry(
            TopicIdentity topic, long position, @Nullable Long previous, String runs) {

        private static final String NONE = "-";
        private static final Pattern TEXT = Pattern.compile("1 (\\S+) (\\d{1,18}) (?:-|(\\d{1,18})) \\[([\\d,]*)]");

        static Entry parse(String text) {
            Matcher parts = TEXT.matcher(text);
            if (!parts.matches()) {
                throw new IllegalStateException("The dead letters were last worked on by a later release of Kedge");
            }
            return new Entry(
                    new TopicIdentity(parts.group(1).equals(NONE) ? null : parts.group(1)),
                    Long.parseLong(parts.group(2)),
                    parts.group(3) == null ? null : Long.valueOf(parts.group(3)),
                    parts.group(4));
        }

        String text() {
            return "1 %s %s %s [%s]"
                    .formatted(
                            Objects.requireNonNullElse(topic.id(), NONE),
                            position,
                            previous == null ? NONE : previous,
                            runs);
        }
    }

    private final TopicSpec topic;
    private final String group;
    private final Supplier<Consumer<byte[], byte[]>> browser;
    private final Connections connections;
    private @Nullable Extent extent;
    private @Nullable Boolean visible;

    /** @param browser gives a consumer that may be assigned freely, and is not closed here */
    WorkLog(KafkaSettings settings, String group, Supplier<Consumer<byte[], byte[]>> browser, Connections connections) {
        this.topic = new TopicSpec(settings.topicOf("letters", "-worked"), 1, KEPT, null);
        this.group = group;
        this.browser = browser;
        this.connections = connections;
    }

    private byte[] keyOf(TopicPartition letters) {
        return (letters.topic() + ' ' + letters.partition() + ' ' + group).getBytes(UTF_8);
    }

    /** Returns the chain with this entry at its end, once the broker has it. */
    Chain append(
            TopicPartition letters, TopicIdentity identity, long position, @Nullable Chain chain, OffsetSet batch) {
        Entry entry = new Entry(identity, position, chain == null ? null : chain.last(), batch.runs());
        long offset = AdminCalls.await(connections
                        .writer(topic, DeadLetterWriter.COMPRESSED)
                        .post(new ProducerRecord<>(
                                topic.name(), 0, keyOf(letters), entry.text().getBytes(UTF_8)))
                        .orTimeout(WRITE_SECONDS, TimeUnit.SECONDS))
                .offset();
        return new Chain(chain == null ? offset : chain.first(), offset);
    }

    /** The letters that a chain names. */
    OffsetSet lettersOf(TopicPartition letters, Chain chain) {
        Extent kept = extent();
        if (chain.last() >= kept.end()) {
            extent = null;
            kept = extent();
        }
        Extent wanted = new Extent(
                kept.partition(), Math.max(kept.start(), chain.first()), Math.min(kept.end(), chain.last() + 1));
        OffsetSet named = new OffsetSet();
        if (follow(letters, entriesOf(letters, wanted), chain.last(), named) != chain.first()) {
            throw lost(letters);
        }
        return named;
    }

    /** What the last entry of a partition says, for when the broker has forgotten the group. */
    Optional<Worked> latest(TopicPartition letters, Supplier<TopicIdentity> identity) {
        if (!isVisible()) {
            return Optional.empty();
        }
        NavigableMap<Long, Entry> entries;
        try {
            entries = entriesOf(letters, extent());
        } catch (TopicAuthorizationException e) {
            // It may describe the topic but not read it, so it cannot have relied on it.
            return Optional.empty();
        }
        Map.Entry<Long, Entry> last = entries.lastEntry();
        if (last == null || last.getValue().topic().differsFrom(identity.get())) {
            return Optional.empty();
        }
        OffsetSet named = new OffsetSet();
        Chain chain = new Chain(follow(letters, entries, last.getKey(), named), last.getKey());
        long position = last.getValue().position();
        named.removeBefore(position);
        return Optional.of(new Worked(
                named.isEmpty() ? ReplayPosition.at(position) : new ReplayPosition(position, chain, null, true),
                named,
                new OffsetSet()));
    }

    /** An application that never chooses needs no right to the topic, and the broker would log a question by name as denied. */
    private boolean isVisible() {
        if (visible == null) {
            visible = browser.get().listTopics(Extent.ANSWER).containsKey(topic.name());
        }
        return visible;
    }

    /** Adds a chain's letters to the set, and returns the offset of its first entry. */
    private long follow(TopicPartition letters, Map<Long, Entry> entries, long last, OffsetSet named) {
        for (long offset = last; ; ) {
            Entry entry = entries.remove(offset);
            if (entry == null) {
                throw lost(letters);
            }
            named.addRuns(entry.runs());
            if (entry.previous() == null) {
                return offset;
            }
            offset = entry.previous();
        }
    }

    private IllegalStateException lost(TopicPartition letters) {
        return new IllegalStateException(
                ("The topic '%s' no longer says which letters in %s were replayed or discarded."
                                + " Set the offsets of the group '%s' to the first letters that you want, with"
                                + " kafka-consumer-groups --reset-offsets. All later ones then wait")
                        .formatted(topic.name(), letters, group));
    }

    private NavigableMap<Long, Entry> entriesOf(TopicPartition letters, Extent within) {
        byte[] key = keyOf(letters);
        NavigableMap<Long, Entry> entries = new TreeMap<>();
        within.read(browser.get(), record -> {
            if (Arrays.equals(record.key(), key) && record.value() != null) {
                entries.put(record.offset(), Entry.parse(new String(record.value(), UTF_8)));
            }
        });
        return entries;
    }

    private Extent extent() {
        if (extent == null) {
            extent = Extent.of(browser.get(), List.of(topic.name())).stream()
                    .findFirst()
                    .orElse(new Extent(new TopicPartition(topic.name(), 0), 0, 0));
        }
        return extent;
    }
}
