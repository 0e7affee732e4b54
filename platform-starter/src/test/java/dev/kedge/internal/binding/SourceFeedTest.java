package dev.kedge.internal.binding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import dev.kedge.internal.engine.Intake;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.scheduler.VirtualScheduler;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SourceFeedTest {

    private final VirtualScheduler clock = new VirtualScheduler(1, Instant.EPOCH);
    private final Queue<String> messages = new ArrayDeque<>();
    private final SourceFeed<String> feed = new SourceFeed<>(
            out -> {
                if (!messages.isEmpty()) {
                    out.emitUntracked(messages.remove());
                }
            },
            new Component("renamed", "spout", Component.Kind.SPOUT, "Spout", 1, 1, List.of(), null, null),
            0,
            false,
            clock);

    @BeforeEach
    void open() {
        Intake<Object> intake = mock();
        when(intake.room()).thenReturn(1);
        feed.open(intake);
    }

    private Duration pollAndWait() {
        Duration wait = Duration.ofNanos(feed.poll());
        clock.spend(wait);
        return wait;
    }

    @Test
    void anEmptySourceIsNotAskedAgainBeforeItsWaitIsOver() {
        long wait = feed.poll();
        messages.add("a");
        feed.poll();
        assertThat(messages).hasSize(1);

        clock.spend(Duration.ofNanos(wait));
        feed.poll();
        assertThat(messages).isEmpty();
    }

    @Test
    void theWaitIsAtMostAMillisecondUntilTheSourceHasBeenQuietForASecond() {
        while (clock.nanoTime() < Duration.ofSeconds(1).toNanos()) {
            assertThat(pollAndWait()).isLessThanOrEqualTo(Duration.ofMillis(1));
        }
        assertThat(pollAndWait()).isEqualTo(Duration.ofMillis(20));

        messages.add("a");
        assertThat(pollAndWait()).isLessThan(Duration.ofMillis(1));
    }

    @Test
    void idsWithBytesInThemAreToldApartByTheirContent() {
        assertThat(feed.id(new byte[] {1, 31})).isEqualTo("spout:011f");
        assertThat(feed.id(List.of("file", new byte[] {1, 31}))).isEqualTo("spout:[file, 011f]");
    }

    @Test
    void aRenamedSourceKeepsItsIdsAndShowsItsNewName() {
        assertThat(feed.id(7)).isEqualTo("spout:7");
        assertThat(feed.origin(7, 0).spout()).isEqualTo("renamed");
    }
}
