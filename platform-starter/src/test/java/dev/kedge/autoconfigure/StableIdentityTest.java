package dev.kedge.autoconfigure;

import static dev.kedge.autoconfigure.Applications.onVirtualClock;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Batch;
import dev.kedge.Bolt;
import dev.kedge.Emitter;
import dev.kedge.Idempotent;
import dev.kedge.Input;
import dev.kedge.InvalidTopologyException;
import dev.kedge.Output;
import dev.kedge.Pane;
import dev.kedge.Publish;
import dev.kedge.State;
import dev.kedge.Tick;
import dev.kedge.Tuple;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Which streams may be published with an id. */
@SuppressWarnings("unused") // The handlers are never called.
class StableIdentityTest {

    record Order(String id) {}

    @Bolt("ticking")
    @Publish(topic = "ticks", idHeader = true)
    @Publish(topic = "plain-ticks")
    static class Ticking {
        @Tick("1s")
        void tick(Emitter<Order> out) {}
    }

    @Bolt("manual")
    static class Manual {
        @Input(from = "words", manualAck = true)
        void hold(Tuple tuple, Emitter<Order> out) {}
    }

    @Bolt("relay")
    @Publish(topic = "relayed", exactlyOnce = true)
    static class Relay {
        @Input(from = "manual")
        @Idempotent
        Order pass(Order order) {
            return order;
        }
    }

    @Bolt("batches")
    @Publish(topic = "whole", stream = "whole", idHeader = true)
    @Publish(topic = "each", idHeader = true)
    static class Batches {
        @Input(from = "words")
        @Batch
        List<String> take(List<String> words, @Output("whole") Emitter<String> whole) {
            return words;
        }
    }

    @Bolt("keyed")
    @Publish(topic = "keyed", idHeader = true)
    static class Keyed {
        @Input(from = "manual")
        @Input(from = "ticking")
        @Idempotent("id")
        Order pass(Order order) {
            return order;
        }
    }

    @Bolt("minutes")
    @Windowed(size = "1m")
    @Publish(topic = "minutes", idHeader = true)
    @Publish(topic = "late", stream = "late", idHeader = true)
    static class Minutes {
        @Input(from = "manual", groupBy = "id")
        void add(Order order, State<Long> count) {}

        @WindowEnd
        Long end(Pane<String, Long> pane) {
            return pane.value();
        }
    }

    @Bolt("loop")
    @Publish(topic = "loop", idHeader = true)
    static class Loop {
        @Input(from = "loop")
        @Input(from = "nowhere")
        String again(String word) {
            return word;
        }
    }

    @Test
    void onlyTheStreamsThatAReplayWouldGiveOtherIdsAreRefusedEachWithItsRemedy() {
        onVirtualClock(Ticking.class, Manual.class, Relay.class, Batches.class, Keyed.class, Minutes.class, Loop.class)
                .run(context -> assertThat(((InvalidTopologyException) context.getStartupFailure()).getProblems())
                        .anyMatch(problem -> problem.contains("cycle"))
                        .filteredOn(problem -> problem.contains("stable identity"))
                        .allMatch(problem -> problem.contains("names a business key with @Idempotent"))
                        .satisfiesExactlyInAnyOrder(
                                problem -> assertThat(problem)
                                        .contains("idHeader", "'ticks'", "Ticking#tick", "@WindowEnd"),
                                problem -> assertThat(problem)
                                        .contains("exactlyOnce", "'relayed'", "Manual#hold", "CompletionStage"),
                                problem -> assertThat(problem).contains("'whole'", "Batches#take", "anchoredTo"),
                                problem -> assertThat(problem).contains("'late'", "Manual#hold")));
    }
}
