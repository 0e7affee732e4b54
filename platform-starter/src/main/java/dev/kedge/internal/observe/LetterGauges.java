package dev.kedge.internal.observe;

import dev.kedge.internal.spi.WaitingLetters;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;

/** The number of dead letters that wait, which is the same in every replica. */
public final class LetterGauges {

    private LetterGauges() {}

    public static void register(WaitingLetters letters, MeterRegistry registry) {
        for (String spout : letters.spouts()) {
            Gauge.builder("kedge.dead.letters.waiting", () -> letters.counts().get(spout))
                    .description(
                            "Dead letters that have been neither replayed nor discarded, whichever replica wrote them")
                    .tag("spout", spout)
                    .register(registry);
        }
        // This starts the counting, so that the first scrape need not come too early for it.
        letters.counts();
    }
}
