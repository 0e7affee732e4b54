package dev.kedge.internal.kafka.consumer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.internal.engine.FutureTimes;
import dev.kedge.internal.engine.Progress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class OffsetTrackerTest {

    private static final long NONE = Progress.NONE;

    private final AssignedPartition assignment = new AssignedPartition(
            new TopicPartition("t", 0), CommitPosition.at(0), false, new TopicIdentity(null), Map.of());

    private KafkaMessage add(long offset) {
        return assignment.open.add(assignment, new ConsumerRecord<>("t", 0, offset, null, null));
    }

    @Test
    void theCommitNeverWaitsForAnOffsetThatWasNotDelivered() {
        Map<Long, KafkaMessage> open = new HashMap<>();
        LongStream.of(0, 1, 5, 9).forEach(offset -> open.put(offset, add(offset)));

        List<Long> commits = new ArrayList<>();
        for (long offset : new long[] {9, 0, 5, 1}) {
            assignment.open.finish(open.get(offset), NONE);
            commits.add(assignment.open.commitPosition().offset());
        }

        assertThat(commits).containsExactly(0L, 1L, 1L, 10L);
    }

    static LongStream seeds() {
        return LongStream.range(0, 40);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void inAnyOrderOfCompletionTheCheckpointCoversExactlyTheFinishedPrefix(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        double adding = 0.35 + 0.3 * random.nextDouble();
        List<KafkaMessage> open = new ArrayList<>();
        NavigableMap<Long, Long> finished = new TreeMap<>();
        long next = 0;
        for (int step = 0; step < 600 || !open.isEmpty(); step++) {
            if (step < 600 && random.nextInt(10) == 0) {
                next += random.nextLong(1, 1L << 40);
                assignment.open.skipTo(next, Optional.empty());
            } else if (step < 600 && (open.isEmpty() || random.nextDouble() < adding)) {
                next += random.nextInt(3);
                open.add(add(next++));
            } else {
                KafkaMessage message = open.remove(random.nextInt(open.size()));
                long time = random.nextInt(4) == 0 ? NONE : random.nextLong(-1000, 1000);
                assignment.open.finish(message, time);
                finished.put(message.offset, time);
            }

            long commit = open.isEmpty() ? next : open.get(0).offset;
            List<Map.Entry<Long, Long>> dated = finished.headMap(commit).entrySet().stream()
                    .filter(each -> each.getValue() != NONE)
                    .toList();
            assertThat(assignment.open.commitPosition())
                    .isEqualTo(new CommitPosition(
                            commit,
                            dated.stream().mapToLong(Map.Entry::getValue).max().orElse(NONE),
                            dated.stream().mapToLong(Map.Entry::getKey).max().orElse(NONE)));
            assertThat(assignment.open.count()).isEqualTo(open.size());
            assertThat(assignment.open.bytes())
                    .isEqualTo(open.stream().mapToLong(each -> each.size).sum());
            assertThat(assignment.open.uncommittable())
                    .isEqualTo(open.size() + finished.tailMap(commit).size());
        }
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void partitionsStayWithinTheLimitTogetherAndEachCanAlwaysHaveHalfAnEqualPart(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        long[] used = new long[random.nextInt(1, 9)];
        int limit = random.nextInt(2 * used.length, 200);
        FairBudget share = new FairBudget(limit, used.length);
        long most = 0;
        for (int step = 0; step < 5000; step++) {
            int partition = Math.min(random.nextInt(used.length), random.nextInt(used.length));
            if (random.nextInt(5) == 0 && used[partition] > 0) {
                share.change(used[partition], --used[partition]);
            } else if (share.allowsMore(used[partition])) {
                share.change(used[partition], ++used[partition]);
            } else {
                assertThat(used[partition]).isGreaterThanOrEqualTo(limit / 2 / used.length);
            }
            most = Math.max(most, LongStream.of(used).sum());
        }
        assertThat(most).isEqualTo(limit);
    }

    @Test
    void fieldsFollowTheTimesInAFormThatTheFirstReleaseReads() {
        String golden = "kedge/1 1291191960000 41 future=1291191963000,1291278360000 other=a=b";
        CommitPosition checkpoint = new CommitPosition(
                        42, 1291191960000L, 41, new FutureTimes(List.of(1291191963000L, 1291278360000L)), Map.of())
                .with("other", "a=b");

        assertThat(checkpoint.toCommit().metadata())
                .isEqualTo(golden)
                .matches("kedge/1 (-|-?\\d{1,18}) (-|\\d{1,18})( .*)?");
        assertThat(CommitPosition.of(new OffsetAndMetadata(42, golden))).isEqualTo(checkpoint);
        assertThat(CommitPosition.of(new OffsetAndMetadata(7, "kedge/1 - - stray future=x,,")))
                .isEqualTo(CommitPosition.at(7));
    }

    @Test
    void aCommitsMetadataHasAStableFormAndOtherMetadataIsIgnored() {
        CommitPosition dated = new CommitPosition(42, 1291191960000L, 41);

        assertThat(dated.toCommit()).isEqualTo(new OffsetAndMetadata(42, "kedge/1 1291191960000 41"));
        assertThat(CommitPosition.at(7).toCommit().metadata()).isEqualTo("kedge/1 - -");
        assertThat(CommitPosition.of(new OffsetAndMetadata(42, "kedge/1 1291191960000 41")))
                .isEqualTo(dated);
        for (String other :
                List.of("", "kedge/1 - -", "kedge/2 5 5", "kedge/1 x y", "kedge/1 99999999999999999999 1")) {
            assertThat(CommitPosition.of(new OffsetAndMetadata(7, other))).isEqualTo(CommitPosition.at(7));
        }
    }
}
