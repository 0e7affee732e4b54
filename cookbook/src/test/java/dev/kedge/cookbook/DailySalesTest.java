package dev.kedge.cookbook;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.cookbook.DailySales.Day;
import dev.kedge.test.TopologyTest;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.Test;

@TopologyTest({OrderSpout.class, DailySales.class})
class DailySalesTest extends RecipeTest {

    @Test
    void theDayOnWhichClocksGoForwardEndsAtItsOwnMidnight() {
        for (String time : List.of(
                "2019-03-30T23:00:00Z", "2019-03-31T21:59:59Z", "2019-03-31T22:00:00Z", "2019-04-03T00:00:00Z")) {
            topology.send("orders", time, new Order(time, "shop", 1, Instant.parse(time)));
        }
        topology.advance(Duration.ofSeconds(5));

        assertThat(topology.emitted("daily", "default", Day.class))
                .containsExactly(
                        new Day("shop", LocalDate.of(2019, 3, 31), 2), new Day("shop", LocalDate.of(2019, 4, 1), 1));
    }
}
