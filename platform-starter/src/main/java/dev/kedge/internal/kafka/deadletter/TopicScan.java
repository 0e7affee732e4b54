package dev.kedge.internal.kafka.deadletter;

import dev.kedge.Letter;
import dev.kedge.internal.spi.LetterStore;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Merges the partitions of a spout's dead-letter topics by time, as they were when it began. It holds one poll of each. */
final class TopicScan implements LetterStore.Scan {

    /** One partition's place in a cursor: a digest of its topic's name, since a pattern's topics change, its number and an offset. */
    private static final Pattern PLACE = Pattern.compile("([0-9a-f]{10}\\.\\d{1,9})\\.(\\d{1,18})");

    private final TopicLetter.Factory factory;
    private final Consumer<byte[], byte[]> consumer;
    private final List<Lane> lanes = new ArrayList<>();

    private static final class Lane {
        final Extent extent;
        final Worked worked;
        final Deque<ConsumerRecord<byte[], byte[]>> read = new ArrayDeque<>();

        /** Where the consumer stands. */
        long position;

        Lane(Extent extent, Worked worked, long position) {
            this.extent = extent;
            this.worked = worked;
            this.position = position;
        }

        boolean needsRecords() {
            return read.isEmpty() && position < extent.end();
        }
    }

    /** @param consumer has the replay group's id, and is closed with the scan */
    TopicScan(
            List<String> topics,
            Map<String, Long> from,
            TopicLetter.Factory factory,
            Consumer<byte[], byte[]> consumer,
            ReplayHistory history) {

        this.factory = factory;
        this.consumer = consumer;
        List<Extent> extents = Extent.of(consumer, topics);
        Map<TopicPartition, OffsetAndMetadata> commits = ReplayGroup.commitsIn(extents, consumer);
        if (commits.isEmpty()) {
            history.requireKnownPosition(extents);
        }
        for (Extent extent : extents) {
            if (!extent.isEmpty()) {
                Worked worked = history.workedIn(extent, commits.get(extent.partition()));
                long start = Math.max(extent.start(), from.getOrDefault(nameOf(extent.partition()), 0L));
                lanes.add(new Lane(extent, worked, worked.nextOpen(start)));
            }
        }
        List<Lane> open = lanes.stream().filter(Lane::needsRecords).toList();
        consumer.assign(partitionsOf(open));
        open.forEach(lane -> consumer.seek(lane.extent.partition(), lane.position));
    }

    /** Returns the offsets by {@link #nameOf} their partitions. */
    static Map<String, Long> parse(@Nullable String cursor) {
        Map<String, Long> from = new HashMap<>();
        for (String place : cursor == null ? new String[0] : cursor.split("_", -1)) {
            Matcher parts = PLACE.matcher(place);
            if (!parts.matches()) {
                throw LetterStore.unknownCursor();
            }
            from.put(parts.group(1), Long.parseLong(parts.group(2)));
        }
        return from;
    }

    private static String nameOf(TopicPartition partition) {
        long digest = UUID.nameUUIDFromBytes(partition.topic().getBytes(StandardCharsets.UTF_8))
                        .getMostSignificantBits()
                >>> 24;
        return "%010x".formatted(digest) + "." + partition.partition();
    }

    @Override
    public String cursor() {
        return lanes.stream()
                .map(lane -> nameOf(lane.extent.partition()) + "."
                        + (lane.read.isEmpty()
                                ? Math.min(lane.position, lane.extent.end())
                                : lane.read.getFirst().offset()))
                .collect(Collectors.joining("_"));
    }

    @Override
    public boolean hasNext() {
        fill();
        return lanes.stream().anyMatch(lane -> !lane.read.isEmpty());
    }

    @Override
    public @Nullable Letter next() {
        fill();
        Lane oldest = lanes.stream()
                .filter(lane -> !lane.read.isEmpty())
                .min(Comparator.comparingLong(lane -> lane.read.getFirst().timestamp()))
                .orElseThrow(NoSuchElementException::new);
        ConsumerRecord<byte[], byte[]> record = oldest.read.remove();
        return oldest.worked.contains(record.offset()) ? null : factory.letterOf(record);
    }

    private void fill() {
        long movedAt = System.nanoTime();
        while (lanes.stream().anyMatch(Lane::needsRecords)) {
            List<Lane> empty = lanes.stream().filter(Lane::needsRecords).toList();
            consumer.pause(consumer.assignment());
            consumer.resume(partitionsOf(empty));
            ConsumerRecords<byte[], byte[]> polled = consumer.poll(Extent.POLL);
            for (Lane lane : empty) {
                TopicPartition partition = lane.extent.partition();
                polled.records(partition).stream()
                        .filter(record -> record.offset() < lane.extent.end())
                        .forEach(lane.read::add);
                long before = lane.position;
                lane.position = skipWorked(lane, consumer.position(partition, Extent.ANSWER));
                if (lane.position > before) {
                    movedAt = System.nanoTime();
                }
            }
            Extent.requireProgress(movedAt, empty.get(0).extent.partition());
        }
    }

    private long skipWorked(Lane lane, long position) {
        long open = lane.worked.nextOpen(position);
        if (open - position < ReplayCall.WORTH_A_SEEK) {
            return position;
        }
        consumer.seek(lane.extent.partition(), open);
        return open;
    }

    private static List<TopicPartition> partitionsOf(List<Lane> lanes) {
        return lanes.stream().map(lane -> lane.extent.partition()).toList();
    }

    @Override
    public void close() {
        consumer.close();
    }
}
