package dev.kedge.internal.kafka.deadletter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.kedge.internal.kafka.consumer.TopicIdentity;
import dev.kedge.internal.kafka.deadletter.DeadLetterFormat.Receipt;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** Golden samples of what records the letters that were replayed or discarded by choice. */
class ChoiceFormatsTest {

    private static final WorkLog.Chain CHAIN = new WorkLog.Chain(3, 12);

    private static final Map<String, ReplayPosition> POSITIONS = Map.of(
            "", ReplayPosition.at(40),
            "kedge/1 copying 77", new ReplayPosition(40, null, 77L, false),
            "kedge/1 copying needs-a-later-release 2 - 77", new ReplayPosition(40, null, 77L, true),
            "kedge/1 copying needs-a-later-release 2 3..12 -", new ReplayPosition(40, CHAIN, null, true),
            "kedge/1 copying needs-a-later-release 2 3..12 77", new ReplayPosition(40, CHAIN, 77L, true));

    @Test
    void aCommitsMetadataIsAsItWas() {
        POSITIONS.forEach((metadata, position) -> {
            assertThat(position.toCommit()).isEqualTo(new OffsetAndMetadata(40, metadata));
            assertThat(ReplayPosition.of(new OffsetAndMetadata(40, metadata))).isEqualTo(position);
        });
    }

    /** This is what such a release does with a commit, before it copies anything. */
    @Test
    void aReleaseThatKnowsOnlyVersionOneStopsAtVersionTwo() {
        String metadata = new ReplayPosition(40, CHAIN, null, true).toCommit().metadata();

        assertThat(metadata).startsWith("kedge/1 copying ");
        assertThatExceptionOfType(NumberFormatException.class)
                .isThrownBy(() -> Long.parseLong(metadata.substring("kedge/1 copying ".length())))
                .withMessageContaining("needs-a-later-release");
    }

    @Test
    void anEntryIsAsItWas() {
        OffsetSet batch = new OffsetSet();
        LongStream.of(43, 44, 46).forEach(batch::add);
        WorkLog.Entry later = new WorkLog.Entry(new TopicIdentity("q1Sh-9_ISia_zwGINzRvyQ"), 40, 3L, batch.runs());
        WorkLog.Entry bare = new WorkLog.Entry(new TopicIdentity(null), 0, null, "");

        Map.of("1 q1Sh-9_ISia_zwGINzRvyQ 40 3 [43,2,1,1]", later, "1 - 0 - []", bare)
                .forEach((text, entry) -> {
                    assertThat(entry.text()).isEqualTo(text);
                    assertThat(WorkLog.Entry.parse(text)).isEqualTo(entry);
                });
    }

    @Test
    void theReceiptOfAChosenLetterSaysSo() {
        Receipt receipt = new Receipt(77, new TopicPartition("orders-dlt", 2), 43, new TopicIdentity(null), true);
        ConsumerRecord<byte[], byte[]> copy = new ConsumerRecord<>("replay", 0, 0, null, null);

        receipt.addTo(copy.headers());

        assertThat(copy.headers().lastHeader("kedge-replay").value())
                .asString(StandardCharsets.UTF_8)
                .isEqualTo("77 orders-dlt 2 43 - chosen");
        assertThat(Receipt.of(copy)).isEqualTo(receipt);
    }

    @Test
    void whatALaterReleaseWroteIsRefused() {
        assertThatIllegalStateException()
                .isThrownBy(() -> WorkLog.Entry.parse("2 - 0 - []"))
                .withMessageContaining("later release");
        assertThatIllegalStateException()
                .isThrownBy(() ->
                        ReplayPosition.of(new OffsetAndMetadata(0, "kedge/1 copying needs-a-later-release 3 - -")))
                .withMessageContaining("later release");
    }

    @Test
    void aSetOfOffsetsComesBackFromItsRunsAcrossBlocksAndBeyondTheRangeOfAnInt() {
        Random random = new Random(1);
        long base = (1L << 40) - 10_000;
        TreeSet<Long> model = new TreeSet<>();
        OffsetSet set = new OffsetSet();
        for (long offset = base; offset < base + 100_000; offset += 1 + random.nextInt(1 << random.nextInt(14))) {
            for (long end = offset + 1 + random.nextInt(1 << random.nextInt(15)); offset < end; offset++) {
                model.add(offset);
                set.add(offset);
            }
        }

        OffsetSet read = new OffsetSet();
        read.addRuns(set.runs());
        read.removeBefore(base + 5_001);
        model.headSet(base + 5_001).clear();

        assertThat(read.size()).isEqualTo(model.size());
        long absent = model.last() + 1;
        for (long offset = absent; offset >= base; offset--) {
            absent = model.contains(offset) ? absent : offset;
            assertThat(read.contains(offset)).isEqualTo(model.contains(offset));
            assertThat(read.nextAbsent(offset)).isEqualTo(absent);
        }
    }
}
