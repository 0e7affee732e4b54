package dev.kedge.internal.kafka.deadletter;

import dev.kedge.internal.kafka.AdminCalls;
import dev.kedge.internal.kafka.Clients;
import dev.kedge.internal.kafka.Connections;
import dev.kedge.internal.kafka.KafkaSettings;
import dev.kedge.internal.kafka.Subscription;
import dev.kedge.internal.kafka.consumer.TopicIdentity;
import dev.kedge.internal.kafka.deadletter.DeadLetterFormat.Receipt;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ObjLongConsumer;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;
import org.jspecify.annotations.Nullable;

/**
 * Works out which of a spout's letters have been replayed or discarded: from the replay group's commits, the {@link
 * WorkLog}, and, where those do not tell, the replay topic, on which each copy names the letter that it was made from. A
 * hop has no such topic. Confined to one call.
 */
final class ReplayHistory implements AutoCloseable {

    /** Kafka's default for {@code offsets.retention.minutes}, which an application has no right to read. */
    private static final Duration OFFSETS_RETENTION = Duration.ofDays(7);

    private final Subscription subscription;
    private final Clients clients;
    private final Connections connections;
    private final WorkLog log;
    private final Map<String, TopicIdentity> identities = new HashMap<>();
    private @Nullable Consumer<byte[], byte[]> browser;

    /** The offset after the last letter that a replay of all letters has copied. */
    private final Map<TopicPartition, Long> positions = new HashMap<>();

    private final Map<TopicPartition, OffsetSet> chosen = new HashMap<>();

    /** A letter that was written by this time may have been replayed and left no trace. */
    private long untracedUntil = Long.MIN_VALUE;

    private boolean summarized;

    ReplayHistory(Subscription subscription, KafkaSettings settings, Clients clients, Connections connections) {
        this.subscription = subscription;
        this.clients = clients;
        this.connections = connections;
        this.log = new WorkLog(settings, ReplayGroup.of(subscription), this::browser, connections);
    }

    WorkLog log() {
        return log;
    }

    /** A consumer in no group, which this class assigns as it needs. */
    Consumer<byte[], byte[]> browser() {
        if (browser == null) {
            browser = clients.letterBrowser(subscription, null);
        }
        return browser;
    }

    /** @param commit null if the group has none in that partition */
    Worked workedIn(Extent letters, @Nullable OffsetAndMetadata commit) {
        return commit == null ? recall(letters) : workedIn(letters.partition(), ReplayPosition.of(commit));
    }

    Worked workedIn(TopicPartition letters, ReplayPosition position) {
        WorkLog.Chain chain = position.chain();
        OffsetSet copied = new OffsetSet();
        Long call = position.call();
        if (call != null) {
            read((receipt, time) -> {
                if (receipt != null
                        && receipt.call() == call
                        && receipt.partition().equals(letters)) {
                    copied.add(receipt.offset());
                }
            });
        }
        return worked(position, chain == null ? new OffsetSet() : log.lettersOf(letters, chain), copied);
    }

    private static Worked worked(ReplayPosition position, OffsetSet logged, OffsetSet copied) {
        copied.removeBefore(position.offset());
        copied.removeAll(logged);
        logged.addAll(copied);
        logged.removeBefore(position.offset());
        return new Worked(position, logged, copied);
    }

    private Worked recall(Extent letters) {
        summarize();
        TopicPartition partition = letters.partition();
        Optional<Worked> latest = log.latest(partition, () -> identityOf(partition.topic()));
        long offset = Math.max(
                positions.getOrDefault(partition, 0L),
                latest.map(each -> each.position().offset()).orElse(0L));
        // Where topics have no ids, only this shows a trace to be of an earlier topic of this name.
        if (offset > letters.end() && offset > endOf(partition)) {
            return new Worked(ReplayPosition.at(letters.start()), new OffsetSet(), new OffsetSet());
        }
        Worked found = worked(
                ReplayPosition.at(Math.max(offset, letters.start())),
                latest.map(Worked::beyond).orElseGet(OffsetSet::new),
                chosen.getOrDefault(partition, new OffsetSet()).copy());
        WorkLog.Chain chain = latest.isEmpty() ? null : latest.get().position().chain();
        boolean logged = chain != null || !found.unlogged().isEmpty();
        return new Worked(
                new ReplayPosition(found.position().offset(), chain, null, logged), found.beyond(), found.unlogged());
    }

    long endOf(TopicPartition partition) {
        return browser().endOffsets(List.of(partition), Extent.ANSWER).getOrDefault(partition, 0L);
    }

    /**
     * For a group with no offsets, which has either never replayed, or been forgotten by the broker.
     *
     * @throws IllegalStateException if a letter may have been replayed without a trace
     */
    void requireKnownPosition(List<Extent> partitions) {
        for (Extent letters : partitions) {
            if (!letters.isEmpty() && mayHaveBeenReplayed(letters)) {
                throw new IllegalStateException(
                        ("The group '%s' has no offsets, so it is unknown whether the letters written"
                                        + " until %s have been replayed. Set its offsets on %s to the first letters that you want,"
                                        + " with kafka-consumer-groups --reset-offsets, and call again")
                                .formatted(
                                        ReplayGroup.of(subscription),
                                        Instant.ofEpochMilli(untracedUntil),
                                        partitions.stream()
                                                .map(each -> each.partition().topic())
                                                .distinct()
                                                .toList()));
            }
        }
    }

    private boolean mayHaveBeenReplayed(Extent letters) {
        summarize();
        if (untracedUntil < 0 || positions.containsKey(letters.partition())) {
            return false;
        }
        OffsetAndTimestamp oldest = firstFrom(letters.partition(), 0);
        if (oldest == null || oldest.timestamp() > untracedUntil) {
            return false;
        }
        // While a chain lasts, every replay adds to it.
        ReplayPosition known = recall(letters).position();
        OffsetAndTimestamp later = firstFrom(letters.partition(), untracedUntil + 1);
        return known.chain() == null && known.offset() < (later == null ? letters.end() : later.offset());
    }

    private @Nullable OffsetAndTimestamp firstFrom(TopicPartition partition, long time) {
        return browser().offsetsForTimes(Map.of(partition, time), Extent.ANSWER).get(partition);
    }

    /** That of a dead-letter topic, as this call first saw it. */
    TopicIdentity identityOf(String letters) {
        return identities.computeIfAbsent(
                letters,
                name -> connections.logins().ask(admin -> AdminCalls.describe(admin, List.of(name))).values().stream()
                        .map(TopicIdentity::of)
                        .findFirst()
                        .orElse(new TopicIdentity(null)));
    }

    private void summarize() {
        if (!summarized) {
            summarized = true;
            read(this::note);
        }
    }

    private void note(@Nullable Receipt receipt, long time) {
        if (receipt == null) {
            untracedUntil = Math.max(untracedUntil, time);
        } else if (!receipt.topic().differsFrom(identityOf(receipt.partition().topic()))) {
            if (receipt.chosen()) {
                chosen.computeIfAbsent(receipt.partition(), each -> new OffsetSet())
                        .add(receipt.offset());
            } else {
                positions.merge(receipt.partition(), receipt.offset() + 1, Math::max);
            }
        }
    }

    /** Null stands for copies, made by the time given, that name no letter or are no longer there. */
    private void read(ObjLongConsumer<@Nullable Receipt> visitor) {
        String topic = subscription.replayTopic();
        if (topic == null) {
            visitor.accept(null, System.currentTimeMillis() - OFFSETS_RETENTION.toMillis());
            return;
        }
        for (Extent copies : Extent.of(browser(), List.of(topic))) {
            if (copies.isEmpty() && copies.start() > 0) {
                visitor.accept(null, System.currentTimeMillis() - leastAgeOfDeleted(topic));
            }
            boolean[] afterDeleted = {copies.start() > 0};
            copies.read(browser(), copy -> {
                if (afterDeleted[0]) {
                    afterDeleted[0] = false;
                    visitor.accept(null, copy.timestamp());
                }
                visitor.accept(Receipt.of(copy), copy.timestamp());
            });
        }
    }

    private long leastAgeOfDeleted(String topic) {
        Map<String, String> config = AdminCalls.configOf(connections.logins(), topic);
        return "-1".equals(config.get(TopicConfig.RETENTION_BYTES_CONFIG))
                ? Math.max(0, Long.parseLong(config.getOrDefault(TopicConfig.RETENTION_MS_CONFIG, "0")))
                : 0;
    }

    @Override
    public void close() {
        if (browser != null) {
            browser.close();
        }
    }
}
