package dev.kedge.testbed;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ScrapeTest {

    @Test
    void sumsTheSamplesThatHaveAllTheGivenLabels() {
        Scrape scrape = Scrape.parse("""
                # TYPE trees_total counter
                trees_total{outcome="acked",spout="a"} 2.0
                trees_total{outcome="acked",spout="b {\\"x\\"}"} 1.0E3
                trees_total{outcome="failed",spout="a"} 5.0
                uptime 7
                """);

        assertThat(scrape.sum("trees_total", "outcome", "acked")).isEqualTo(1002);
        assertThat(scrape.sum("trees_total", "outcome", "failed", "spout", "a")).isEqualTo(5);
        assertThat(scrape.sum("uptime")).isEqualTo(7);
    }
}
