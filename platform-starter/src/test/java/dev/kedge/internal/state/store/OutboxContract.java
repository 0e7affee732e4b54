package dev.kedge.internal.state.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.internal.state.store.OutboxStore.Batch;
import dev.kedge.internal.state.store.OutboxStore.Entry;
import dev.kedge.internal.state.store.OutboxStore.Head;
import dev.kedge.internal.state.store.OutboxStore.Refusal;
import dev.kedge.internal.state.store.OutboxStore.Status;
import dev.kedge.internal.state.store.OutboxStore.Taken;
import dev.kedge.internal.state.store.OutboxStore.Waiting;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What every store of schema version 2 must do for outboxes. */
abstract class OutboxContract extends EntryContract {

    static final long HOLDER = 11;
    static final long ANY_SIZE = Long.MAX_VALUE;

    /** Bytes that an escape or a character set would change. */
    static Entry entry(long token) {
        return new Entry(token, 2, 100, 1_000 + token, new byte[] {(byte) token, 0, '\\', '\'', -1});
    }

    OutboxStore held() {
        OutboxStore outboxes = store.outboxes();
        outboxes.requireTables();
        assertThat(outboxes.claim(bolt, outboxes.status(bolt, 7).head(), HOLDER))
                .isTrue();
        return outboxes;
    }

    void append(long... tokens) {
        List<Entry> entries =
                Arrays.stream(tokens).mapToObj(OutboxContract::entry).toList();
        assertThat(store.outboxes().append(inserting(List.of(mark(5)), List.of(), StateRow.NEVER), bolt, entries))
                .isTrue();
    }

    List<Long> tokensAfter(long confirmed, long bytes) {
        Batch batch = store.outboxes().take(bolt, HOLDER, confirmed, bytes).orElseThrow();
        assertThat(batch.sent()).isEqualTo(confirmed);
        return batch.entries().stream().map(Taken::token).toList();
    }

    @Test
    void entriesAreAppendedOnlyTogetherWithTheirMarks() {
        OutboxStore outboxes = held();
        Changes marks = inserting(List.of(mark(5), mark(5)), List.of(), StateRow.NEVER);

        assertThat(outboxes.append(marks, bolt, List.of(entry(1), entry(2)))).isTrue();
        assertThat(outboxes.append(marks, bolt, List.of(entry(3)))).isFalse();

        Status status = outboxes.status(bolt, 8);
        assertThat(status.head().id()).isEqualTo(7);
        assertThat(status.contents())
                .extracting("entries", "records", "bytes", "hasBatch", "oldestWrittenAt")
                .containsExactly(2L, 4L, 200L, false, 1_001L);
        assertThat(outboxes.names(bolt)).containsExactly(bolt);
    }

    @Test
    void aBatchStaysAsItIsUntilItIsConfirmedAndOnlyItCanBe() {
        OutboxStore outboxes = held();
        assertThat(outboxes.take(bolt, HOLDER, 1, ANY_SIZE)).contains(new Batch(0, List.of()));
        append(1, 2, 3);
        assertThat(tokensAfter(0, 150)).containsExactly(1L, 2L);
        append(4);

        assertThat(outboxes.take(bolt, HOLDER, 2, ANY_SIZE)).contains(new Batch(0, List.of()));
        assertThat(tokensAfter(0, ANY_SIZE)).containsExactly(1L, 2L);
        assertThat(outboxes.bodies(
                        outboxes.take(bolt, HOLDER, 0, 1).orElseThrow().entries()))
                .hasSize(2)
                .containsEntry(2L, entry(2).body());
        assertThat(outboxes.status(bolt, 7).contents().hasBatch()).isTrue();

        assertThat(tokensAfter(1, ANY_SIZE)).containsExactly(3L, 4L);
        assertThat(tokensAfter(1, ANY_SIZE)).containsExactly(3L, 4L);
        assertThat(tokensAfter(2, ANY_SIZE)).isEmpty();
        assertThat(outboxes.status(bolt, 7).contents().isEmpty()).isTrue();
    }

    @Test
    void aClaimFailsIfTheHolderHasWorkedSinceAndOtherwiseShutsItOut() {
        OutboxStore outboxes = held();
        append(1);
        Head stale = outboxes.status(bolt, 7).head();
        Taken taken = outboxes.take(bolt, HOLDER, 0, 1).orElseThrow().entries().get(0);
        assertThat(outboxes.claim(bolt, stale, 12)).isFalse();

        assertThat(outboxes.claim(bolt, outboxes.status(bolt, 7).head(), 12)).isTrue();

        assertThat(outboxes.renew(bolt, HOLDER)).isFalse();
        assertThat(outboxes.take(bolt, HOLDER, 1, 1)).isEmpty();
        assertThat(outboxes.setAside(bolt, HOLDER, taken, entry(2), List.of())).isFalse();
        outboxes.rest(bolt, HOLDER);
        assertThat(outboxes.status(bolt, 7).head()).isEqualTo(new Head(7, 12, 1, 0));
        outboxes.rest(bolt, 12);
        assertThat(outboxes.status(bolt, 7).head().beat()).isEqualTo(OutboxStore.RESTING);
    }

    @Test
    void aRefusalLeavesItsBatchOnceAndIsReplayedOrDiscardedOnce() {
        OutboxStore outboxes = held();
        append(1);
        Taken taken = outboxes.take(bolt, HOLDER, 0, 1).orElseThrow().entries().get(0);
        List<Refusal> refusals = List.of(new Refusal(entry(3), "It's too large"), new Refusal(entry(4), "No key"));

        assertThat(outboxes.setAside(bolt, HOLDER, taken, entry(2), refusals)).isTrue();
        assertThat(outboxes.setAside(bolt, HOLDER, taken, entry(2), refusals)).isFalse();
        assertThat(tokensAfter(0, ANY_SIZE)).containsExactly(2L);
        assertThat(tokensAfter(1, ANY_SIZE)).isEmpty();
        assertThat(outboxes.countRefusals(bolt)).isEqualTo(2);

        List<Waiting> first = outboxes.refusals(bolt, 0, 1);
        List<Waiting> second = outboxes.refusals(bolt, first.get(0).sequence(), 9);
        assertThat(first.get(0).refusal().error()).isEqualTo("It's too large");
        assertThat(outboxes.replay(bolt, first, 5_000)).isEqualTo(1);
        assertThat(outboxes.discard(first)).isZero();
        assertThat(outboxes.discard(second)).isEqualTo(1);
        assertThat(outboxes.replay(bolt, second, 5_000)).isZero();
        assertThat(outboxes.status(bolt, 7).contents().oldestWrittenAt()).isEqualTo(5_000);
        assertThat(tokensAfter(1, ANY_SIZE)).containsExactly(3L);
    }
}
