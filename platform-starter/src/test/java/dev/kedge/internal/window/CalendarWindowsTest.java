package dev.kedge.internal.window;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Pane;
import dev.kedge.Publish;
import dev.kedge.State;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.internal.state.Cluster;
import dev.kedge.internal.state.Shop.Order;
import dev.kedge.internal.state.Shop.Orders;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** G11, for days, weeks and months in a time zone. */
class CalendarWindowsTest {

    @RegisterExtension
    final Cluster cluster = new Cluster();

    @Bolt("sales")
    @Windowed(size = "${size}", slide = "${slide:}", zone = "${zone}")
    @Publish(topic = "sales")
    static class Sales {
        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, State<Long> sum) {
            if (order.amount() > 0) {
                sum.set(sum.orElse(0L) + order.amount());
            }
        }

        @WindowEnd
        Pane<String, Long> close(Pane<String, Long> pane) {
            return pane;
        }
    }

    private List<Object> panesOf(Instant... times) {
        cluster.start(Orders.class, Sales.class);
        for (Instant time : times) {
            cluster.topic("orders").send(new Order("o", "m", 1, time));
        }
        cluster.topic("orders").send(new Order("tick", "m", 0, Cluster.START));
        cluster.runFor(3);
        return cluster.published("sales", Object.class);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "23 hours, Europe/Berlin, 1d, 2024-03-30T23:00:00Z, 2024-03-31T22:00:00Z",
        "25 hours, Europe/Berlin, 1d, 2024-10-26T22:00:00Z, 2024-10-27T23:00:00Z",
        "no midnight, America/Sao_Paulo, 1d, 2017-10-15T03:00:00Z, 2017-10-16T02:00:00Z",
        "clocks go back past midnight, America/St_Johns, 1d, 2006-10-29T02:30:00Z, 2006-10-30T03:30:00Z",
        "before a day that was skipped, Pacific/Apia, 1d, 2011-12-29T10:00:00Z, 2011-12-30T10:00:00Z",
        "after a day that was skipped, Pacific/Apia, 1d, 2011-12-30T10:00:00Z, 2011-12-31T10:00:00Z",
        "a week from Monday, America/New_York, 1w, 2024-03-04T05:00:00Z, 2024-03-11T04:00:00Z",
        "a week before 1970, UTC, 1w, 1969-12-22T00:00:00Z, 1969-12-29T00:00:00Z",
        "a leap February, Asia/Kolkata, 1mo, 2024-01-31T18:30:00Z, 2024-02-29T18:30:00Z",
        "a month before 1970, UTC, 1mo, 1969-11-01T00:00:00Z, 1969-12-01T00:00:00Z",
        "a quarter, Europe/London, 3mo, 2024-06-30T23:00:00Z, 2024-09-30T23:00:00Z"
    })
    void aWindowRunsFromOneLocalMidnightToAnother(String name, String zone, String size, Instant start, Instant end) {
        cluster.with("zone=" + zone, "size=" + size);

        List<Object> panes = panesOf(start.minusMillis(1), start, start.plusSeconds(600), end.minusMillis(1), end);

        assertThat(panes).hasSize(3).element(1).isEqualTo(new Pane<>("m", start, end, 3L));
    }

    @Test
    void aWeekCanSlideByTheDay() {
        cluster.with("zone=Europe/Berlin", "size=1w", "slide=1d");
        ZonedDateTime sunday = LocalDate.of(2024, 3, 31).atStartOfDay(ZoneId.of("Europe/Berlin"));

        assertThat(panesOf(sunday.plusHours(22).toInstant()))
                .containsExactlyElementsOf(IntStream.rangeClosed(1, 7)
                        .mapToObj(day -> new Pane<>(
                                "m",
                                sunday.plusDays(day - 7).toInstant(),
                                sunday.plusDays(day).toInstant(),
                                1L))
                        .toList());
    }
}
