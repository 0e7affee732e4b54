package dev.kedge.internal.kafka.consumer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.internal.engine.BranchReplay;
import dev.kedge.internal.kafka.Subscription;
import dev.kedge.internal.spi.CommitGuard;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

/** Topic ids that come and go, which Kafka's own broker cannot be made to show. */
class PositionsTest {

    private static final TopicPartition PARTITION = new TopicPartition("t", 0);
    private static final Uuid ID = new Uuid(0, 5);

    private final MockConsumer<byte[], byte[]> consumer = new MockConsumer<>("none");
    private final AssignedPartitions assignments = new AssignedPartitions();
    private Uuid id = Uuid.ZERO_UUID;
    private final Positions positions = new Positions(
            consumer,
            new Subscription("in", 1, List.of("t"), "group", null, false, Map.of()),
            CommitGuard.NONE,
            assignments,
            new TopicCatalog(names -> topics(), () -> "cluster"),
            "earliest",
            new LongAdder());

    private Map<String, TopicDescription> topics() {
        TopicPartitionInfo only = new TopicPartitionInfo(0, Node.noNode(), List.of(), List.of());
        return Map.of("t", new TopicDescription("t", false, List.of(only), Set.of(), id));
    }

    private AssignedPartition placeAt(String metadata) {
        consumer.assign(List.of(PARTITION));
        consumer.commitSync(Map.of(PARTITION, new OffsetAndMetadata(42, metadata)));
        positions.assigned(List.of(PARTITION));
        positions.seekNewPartitions(BranchReplay.Gate.OPEN);
        return assignments.current().get(PARTITION);
    }

    private void snapshotShows(Uuid shown) {
        id = shown;
        positions.follow(new TopicSnapshot(System.nanoTime() + 1, topics(), Map.of(PARTITION, 42L)));
    }

    @Test
    void aTopicThatGainsAnIdIsTheSameTopicUntilItGetsAnother() {
        AssignedPartition assignment = placeAt("kedge/1 - -");

        List.of(Uuid.ZERO_UUID, ID, Uuid.ZERO_UUID, ID).forEach(this::snapshotShows);
        assertThat(assignments.all()).containsExactly(assignment);
        assertThat(assignment.commitPosition().toCommit())
                .isEqualTo(new OffsetAndMetadata(42, "kedge/1 - - cluster=33fb11fa topic=" + ID));

        snapshotShows(new Uuid(0, 6));
        assertThat(assignment.hasEnded()).isTrue();
    }

    @Test
    void aCommitThatNamesATopicIsFollowedWithoutItsEpochWhereTheBrokerGivesNoId() {
        assertThat(placeAt("kedge/1 - - epoch=3 topic=" + ID).fetchPosition())
                .isEqualTo(new OffsetAndMetadata(42, Optional.empty(), ""));
    }

    @Test
    void theGoldenCommitIsFollowedWithItsEpochAndWrittenBackAsItWas() {
        String golden = "kedge/1 1291191960000 41 cluster=33fb11fa epoch=3 future=1291191963000,1291278360000 reset=6"
                + " topic=AAAAAAAAAAAAAAAAAAAABQ";
        id = ID;

        AssignedPartition assignment = placeAt(golden);
        assignment.publish();

        assertThat(assignment.fetchPosition()).isEqualTo(new OffsetAndMetadata(42, Optional.of(3), ""));
        assertThat(assignment.commitPosition().toCommit().metadata()).isEqualTo(golden);
    }
}
