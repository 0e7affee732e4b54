package dev.kedge.internal.kafka.hop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.internal.engine.Progress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class HopBarriersTest {

    private static final class Answered implements Progress {
        Reading reading;

        @Override
        public Reading latest() {
            return reading;
        }
    }

    private long now = 100;
    private final HopBarriers barriers = new HopBarriers(() -> now);
    private final Answered first = new Answered();
    private final Answered second = new Answered();

    private void answer(Answered hop, long askedAt, long committed, long end) {
        hop.reading = new Progress.Reading(
                askedAt, List.of(new Progress.Partition("p", committed, end, Progress.NONE, Progress.NONE)));
        barriers.advance();
    }

    @Test
    void waitsForTheEndThatAFreshAnswerShowsAndForNoLaterOne() {
        CompletableFuture<Void> passed = barriers.after(List.of(first));

        barriers.advance();
        answer(first, 99, 5, 5);
        answer(first, 100, 5, 8);
        answer(first, 101, 7, 20);
        assertThat(passed).isNotDone();

        answer(first, 102, 8, 30);
        assertThat(passed).isCompleted();
    }

    @Test
    void readsAHopsEndOnlyAfterTheHopAboveItHasCleared() {
        CompletableFuture<Void> passed = barriers.after(List.of(first, second));

        answer(second, 150, 0, 0);
        now = 200;
        answer(first, 199, 3, 3);
        barriers.advance();
        answer(second, 200, 0, 3);
        assertThat(passed).isNotDone();

        answer(second, 201, 3, 3);
        assertThat(passed).isCompleted();
    }
}
