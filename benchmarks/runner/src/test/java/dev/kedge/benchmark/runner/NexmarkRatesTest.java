package dev.kedge.benchmark.runner;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.benchmark.job.nexmark.Query;
import dev.kedge.benchmark.runner.EngineJvm.Engine;
import dev.kedge.benchmark.runner.NexmarkRates.Rate;
import java.util.List;
import org.junit.jupiter.api.Test;

class NexmarkRatesTest {

    @Test
    void theMeanIsGeometricAndNeedsEveryRate() {
        NexmarkRates rates = new NexmarkRates(List.of(Query.Q0, Query.Q1));
        rates.add(Query.Q0, Engine.KEDGE, new Rate(800, 1, 9));
        rates.add(Query.Q0, Engine.FLINK, new Rate(100, 2, 8));
        rates.add(Query.Q1, Engine.FLINK, new Rate(100, 0, 9));

        assertThat(rates.toMarkdown())
                .contains("| 800 | 100 | 8× | 1; 2 | 9; 8 |")
                .doesNotContain("mean");

        rates.add(Query.Q1, Engine.KEDGE, new Rate(50, 0, 9));

        assertThat(rates.toMarkdown()).contains("**2×**");
    }
}
