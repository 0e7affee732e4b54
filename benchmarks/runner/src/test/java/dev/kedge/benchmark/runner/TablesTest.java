package dev.kedge.benchmark.runner;

import static dev.kedge.benchmark.job.Metric.CPU;
import static dev.kedge.benchmark.job.Metric.RATE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.benchmark.job.Figures;
import dev.kedge.benchmark.job.Job;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TablesTest {

    private final Entry ours = Entry.kedge("Ours");
    private final Entry quick = Entry.storm("Quick");
    private final Entry frugal = Entry.storm("Frugal");
    private final Workload workload = new Workload(
            "race",
            "A race",
            Job.Kind.CHAIN,
            List.of(RATE, CPU),
            List.of(ours, quick, frugal),
            List.of(
                    new Comparison(RATE, ours, List.of(quick, frugal), "They walk"),
                    new Comparison(CPU, ours, List.of(quick, frugal), "They rest")));
    private final Results results = Results.none("");

    @BeforeEach
    void runAllButOneSetting() {
        results.add(ours, new Figures(Map.of(RATE, List.of(9e6, 1e6), CPU, List.of(100.0))));
        results.add(ours, new Figures(Map.of(RATE, List.of(2e6, 3e6))));
        results.add(quick, new Figures(Map.of(RATE, List.of(500_123.0), CPU, List.of(400.0))));
    }

    @Test
    void showsPooledMediansAndRangesButNoRatioWhileASettingOfThePeerHasNotRun() {
        assertThat(Tables.of(workload, results))
                .contains("| Ours | 2.5 M (1 M–9 M) | 100 |", "| Quick | 500,000 | 400 |")
                .doesNotContain("Frugal", "×");
    }

    @Test
    void eachRatioIsAgainstTheSettingThatIsBestInItsMetricAndSaysWhereTheWorkDiffers() {
        results.add(frugal, new Figures(Map.of(RATE, List.of(100_000.0), CPU, List.of(50.0))));

        assertThat(Tables.of(workload, results)).endsWith("""
                        | Ours | Quick | Records/s | 5× (5–10) | They walk |
                        | Ours | Frugal | CPU ns/record | 0.5× | They rest |
                        """);
    }

    @Test
    void aFigureTooSmallToMeasureGivesNoRatio() {
        results.add(ours, new Figures(Map.of(CPU, List.of(0.0, 0.0))));
        results.add(frugal, new Figures(Map.of(RATE, List.of(100_000.0), CPU, List.of(50.0))));

        assertThat(Tables.of(workload, results)).contains("They walk").doesNotContain("They rest");
    }
}
