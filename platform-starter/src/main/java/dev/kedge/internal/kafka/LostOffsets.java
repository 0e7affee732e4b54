package dev.kedge.internal.kafka;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs and counts the offsets that left the log before their records were finished. The poll thread owns it. */
final class LostOffsets {

    private static final Logger LOG = LoggerFactory.getLogger(LostOffsets.class);

    private final String spout;
    private final LongAdder count;

    /** Where each log was last seen to end. */
    private final Map<Log, Long> ends = new HashMap<>();

    /** By {@link System#nanoTime}. The deletion of a topic may revoke its partitions before any survey shows it. */
    private final Map<Claim, Long> revokedAt = new HashMap<>();

    private record Log(TopicIdentity topic, TopicPartition partition) {

        static Log of(Claim claim) {
            return new Log(claim.topic(), claim.partition);
        }
    }

    LostOffsets(String spout, LongAdder count) {
        this.spout = spout;
        this.count = count;
    }

    void add(TopicPartition partition, long from, long to, String cause) {
        if (to > from) {
            LOG.error(
                    "'{}' has lost {} offsets of {}, from {} on, because {}", spout, to - from, partition, from, cause);
            count.add(to - from);
        }
    }

    void revoked(Collection<Claim> claims) {
        long now = System.nanoTime();
        claims.forEach(claim -> revokedAt.put(claim, now));
    }

    /** What the claim has fetched does not show where the old log ended, since it may have come from the new one. */
    void topicDeleted(Claim claim) {
        add(claim.partition, claim.reached.offset(), ends.getOrDefault(Log.of(claim), 0L), "the topic was deleted");
    }

    /** Call it while the claims that the survey shows to be outdated are still current. */
    void see(Survey survey, Collection<Claim> current) {
        revokedAt.entrySet().removeIf(revoked -> {
            boolean shown = survey.askedAt() - revoked.getValue() > 0;
            if (shown && !hasTopicOf(revoked.getKey(), survey)) {
                topicDeleted(revoked.getKey());
            }
            return shown;
        });
        ends.keySet()
                .retainAll(Stream.concat(current.stream(), revokedAt.keySet().stream())
                        .map(Log::of)
                        .collect(Collectors.toSet()));
        for (TopicDescription topic : survey.topics().values()) {
            TopicIdentity identity = TopicIdentity.of(topic);
            Answers.partitionsOf(List.of(topic))
                    .forEach(each ->
                            ends.put(new Log(identity, each), survey.ends().getOrDefault(each, 0L)));
        }
    }

    private static boolean hasTopicOf(Claim claim, Survey survey) {
        TopicDescription topic = survey.topics().get(claim.partition.topic());
        return topic != null && !claim.topic().differsFrom(TopicIdentity.of(topic));
    }
}
