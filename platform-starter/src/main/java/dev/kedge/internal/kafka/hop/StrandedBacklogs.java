package dev.kedge.internal.kafka.hop;

import dev.kedge.internal.codec.wire.FrameCodec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** Finds unfinished tuples that this release would never process in the hops that it reads, because their edge is gone. */
final class StrandedBacklogs {

    /** A tuple that a longer search would have found is not lost: it waits at its turn, and health names it. */
    private static final Duration SEARCH_LIMIT = Duration.ofSeconds(5);

    private static final Duration POLL = Duration.ofMillis(100);
    static final String REMEDY = " Run the release that wrote them with its spouts paused until the lag of the"
            + " group of that name is 0, or delete the topic to discard them.";

    private final List<Hop> read;
    private final Function<Hop, FrameCodec> codecs;
    private final Function<Hop, Consumer<byte[], byte[]>> consumers;

    /** @param read the hops that this release reads */
    StrandedBacklogs(
            List<Hop> read, Function<Hop, FrameCodec> codecs, Function<Hop, Consumer<byte[], byte[]>> consumers) {
        this.read = read;
        this.codecs = codecs;
        this.consumers = consumers;
    }

    /** A sentence or two for each hop that has some. */
    List<String> find(Admin admin) {
        List<String> found = new ArrayList<>();
        for (Hop hop : read) {
            HopLog log = HopLog.of(admin, hop.topic());
            if (log.backlog() > 0 && holdsOtherEdges(hop, log)) {
                found.add(
                        ("The topic '%s' holds unfinished tuples that this release will not read, because they came by"
                                                + " an input that '%s' no longer takes across replicas, or are in a later format.")
                                        .formatted(hop.topic(), hop.bolt())
                                + " If a release that reads them is being rolled out, finish that. If not:"
                                + REMEDY
                                + " To dead-letter them instead, set kedge.components.[" + hop.spout()
                                + "].retry.max-outage=10s.");
            }
        }
        return found;
    }

    private boolean holdsOtherEdges(Hop hop, HopLog log) {
        FrameCodec codec = codecs.apply(hop);
        List<HopLog.Span> unfinished = log.spans().stream()
                .filter(span -> span.end() > span.committed())
                .toList();
        Map<TopicPartition, Long> ends = new HashMap<>();
        unfinished.forEach(span -> ends.put(span.partition(), span.end()));
        long deadline = System.nanoTime() + SEARCH_LIMIT.toNanos();
        try (Consumer<byte[], byte[]> consumer = consumers.apply(hop)) {
            consumer.assign(ends.keySet());
            unfinished.forEach(span -> consumer.seek(span.partition(), span.committed()));
            while (!ends.isEmpty() && System.nanoTime() - deadline < 0) {
                for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
                    if (Parcel.unpack(record).stream()
                            .anyMatch(part -> part.value() != null && codec.isForAnotherRelease(part.value()))) {
                        return true;
                    }
                }
                ends.entrySet().removeIf(end -> consumer.position(end.getKey(), SEARCH_LIMIT) >= end.getValue());
            }
        }
        return false;
    }
}
