package dev.kedge.internal.observe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.kedge.internal.graph.Fields;
import java.time.Duration;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class SamplingTest {

    private final EdgeSample sample = new EdgeSample(Fields.of(String.class));

    @Test
    void aBusyHandlerIsSeldomAttendedAndAQuietStartDoesNotSkewTheShares() {
        CallSampler pace = new CallSampler(1);
        int calls = 2_000_000;
        int attended = 0;
        for (int call = 0; call < calls; call++) {
            if (!pace.skips()) {
                attended++;
                long weight = pace.attend(0, false, true);
                if (weight > 0) {
                    sample.add("", call < 10_000 ? "early" : "late", (double) weight, 0);
                }
            }
        }

        assertThat(attended).isBetween(2_000, 4_000);
        assertThat(sample.hotKeys()).singleElement().satisfies(share -> {
            assertThat(share.key()).isEqualTo("late");
            assertThat(share.ofTuples()).isCloseTo(0.995, within(0.001));
        });

        pace.prompt();
        assertThat(pace.skips()).isFalse();
        pace.attend(Duration.ofSeconds(1).toNanos(), false, true);
        assertThat(pace.skips()).as("the next second starts afresh").isFalse();
    }

    @Test
    void aHeavyKeyIsFoundAmongManyLightOnesAndNoLightOneIsReported() {
        SplittableRandom random = new SplittableRandom(1);
        for (long i = 0; i < 50_000; i++) {
            sample.add("", i > 1_000 && random.nextInt(10) == 0 ? "heavy" : i, 1, 0);
        }

        assertThat(sample.hotKeys()).singleElement().satisfies(share -> {
            assertThat(share.key()).isEqualTo("heavy");
            assertThat(share.ofTuples()).isCloseTo(0.1, within(0.01));
        });
    }

    @Test
    void aKeyThatWasHotMinutesAgoGivesWayToTheOneThatIsHotNow() {
        sample.add("", "then", 1_000, 0);
        sample.add("", "now", 100, Duration.ofMinutes(3).toNanos());

        assertThat(sample.hotKeys()).extracting(EdgeSample.Share::key).containsExactly("now", "then");
    }

    @Test
    void aLongValueIsCutBetweenCharacters() {
        assertThat(Labels.ofValue("x" + "😀".repeat(500))).hasSize(200).endsWith("😀…");
        assertThat(Labels.ofValue(new byte[] {1, -1})).isEqualTo("0x01ff");
    }
}
