package dev.kedge.autoconfigure;

import static dev.kedge.autoconfigure.Applications.onVirtualClock;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Bolt;
import dev.kedge.Emitter;
import dev.kedge.Input;
import dev.kedge.Output;
import dev.kedge.RateLimit;
import dev.kedge.Tick;
import dev.kedge.autoconfigure.Applications.Journal;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;

/** Which limit a method gets. */
@ExtendWith(OutputCaptureExtension.class)
@SuppressWarnings("unused") // The handlers ignore their input.
class RateLimitsTest {

    @Bolt("fan")
    record Fan() {
        @Input(from = "words")
        void copy(
                String word,
                @Output("a") Emitter<String> a,
                @Output("b") Emitter<String> b,
                @Output("c") Emitter<String> c) {
            List.of(a, b, c).forEach(out -> out.emit(word));
        }
    }

    @Bolt(name = "pay", parallelism = 2)
    @RateLimit("${limit:10/s}")
    record Pay(Journal journal) {
        @Input(from = "fan", stream = "a")
        void charge(String word) {
            journal.seen.add("class");
        }

        @Input(from = "fan", stream = "b")
        void refund(String word) {
            journal.seen.add("class");
        }

        @Input(from = "fan", stream = "c")
        @RateLimit("180/m")
        void report(String word) {
            journal.seen.add("own");
        }
    }

    private static List<Object> callsInTwoSeconds(ApplicationContext context) {
        return Applications.send(
                        context, IntStream.range(0, 100).mapToObj(i -> "w" + i).toArray(String[]::new))
                .seen;
    }

    @Test
    void methodsWithoutALimitShareTheirClassesAndWithNoGroupStartUpSaysSo(CapturedOutput output) {
        onVirtualClock(Fan.class, Pay.class).run(context -> {
            List<Object> calls = callsInTwoSeconds(context);

            assertThat(Collections.frequency(calls, "class")).isBetween(19, 20);
            assertThat(Collections.frequency(calls, "own")).isBetween(6, 7);
            assertThat(output).contains("The rate limit of 'pay' holds for each replica apart");
        });
    }

    @Test
    void thePropertyIsOneLimitForTheWholeBolt() {
        onVirtualClock(Fan.class, Pay.class)
                .withPropertyValues("kedge.components.pay.rate-limit=40/s")
                .run(context -> assertThat(callsInTwoSeconds(context)).hasSizeBetween(76, 80));
    }

    @Bolt("ticker")
    record Ticker() {
        @Input(from = "words")
        void take(String word) {}

        @Tick("1s")
        @RateLimit("1/s")
        void tick() {}
    }

    @Test
    void whatCannotBeLimitedOrReadStopsStartUp() {
        onVirtualClock(Fan.class, Pay.class, Ticker.class)
                .withPropertyValues("limit=50", "kedge.components.words.rate-limit=1/s")
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContainingAll(
                                "@RateLimit is '50', which is no rate; write it like 50/s",
                                "#tick: @RateLimit is for a bolt's @Input",
                                "kedge.components.words: rate-limit is for bolts"));
        onVirtualClock(Fan.class, Pay.class)
                .withPropertyValues("kedge.components.pay.rate-limit=0/s")
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasStackTraceContaining("rate-limit is '0/s', which is no rate"));
    }
}
