package dev.kedge.internal.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.internal.engine.Progress;
import dev.kedge.internal.state.store.Changes;
import dev.kedge.internal.state.store.Mark;
import dev.kedge.internal.state.store.MarkId;
import dev.kedge.internal.state.store.MemoryStore;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.StateRow;
import dev.kedge.internal.state.store.Store;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class MarkRetentionTest {

    private static final long DAY = Duration.ofDays(1).toMillis();
    private static final long MINUTE = Duration.ofMinutes(1).toMillis();
    private static final MarkId MARK = new MarkId.Position("orders:0", 1, 0, "");

    private final Store store = new MemoryStore();
    private final MarkRetention retention =
            new MarkRetention(store, "bolt", DAY, List.of(this::progress), CompletableFuture::allOf);
    private long now = Cluster.START.toEpochMilli();
    private long committed;
    private long end;

    @Test
    void anUncommittedRecordKeepsTheMarkThatAReplicaWithASlowClockWrote() {
        pass(0);
        end++;
        store.write(new Changes(
                new Namespace("bolt", Namespace.Kind.VALUE),
                now - 4 * MINUTE,
                List.of(new Mark(MARK, 1, null, DAY)),
                List.of(),
                List.of(),
                List.of(),
                StateRow.NEVER));

        pass(2 * DAY);
        assertThat(store.read("bolt", List.of(MARK), List.of()).marks()).containsKey(MARK);

        committed++;
        pass(MINUTE);
        pass(DAY + MINUTE);
        assertThat(store.read("bolt", List.of(MARK), List.of()).marks()).isEmpty();
    }

    private void pass(long millis) {
        now += millis;
        retention.step(now);
    }

    private Progress.Reading progress() {
        return new Progress.Reading(
                now, List.of(new Progress.Partition("p", committed, end, Progress.NONE, Progress.NONE)));
    }
}
