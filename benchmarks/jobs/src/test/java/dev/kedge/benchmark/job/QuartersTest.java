package dev.kedge.benchmark.job;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class QuartersTest {

    private long count;
    private long millis;
    private final Quarters quarters = new Quarters(() -> count, 4000, () -> millis);
    private final Figures figures = Figures.empty();

    private void look(long atMillis, long counted) {
        millis = atMillis;
        count = counted;
        quarters.look();
    }

    @Test
    void aRunThatSlowsDownHasATrendBelowOneAndIsTimedFromItsFirstRecordToItsLastResult() {
        look(0, 0);
        look(5000, 400);
        look(6000, 1000);
        look(7000, 2000);
        look(9000, 3000);
        look(13_000, 4000);
        quarters.addTo(figures, 8000, 14_000);

        assertThat(figures.median(Metric.TREND)).isEqualTo(0.25);
        assertThat(figures.median(Metric.OVERALL_RATE)).isEqualTo(800);
    }

    @Test
    void aRunThatIsOverAtTheFirstLookHasNoFigures() {
        look(5000, 4000);
        quarters.addTo(figures, 4000, 5001);

        assertThat(figures.repeats()).isEmpty();
    }
}
