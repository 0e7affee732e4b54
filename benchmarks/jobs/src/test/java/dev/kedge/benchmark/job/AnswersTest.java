package dev.kedge.benchmark.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatNoException;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

/** A contender that gets the answer wrong gets no figures. */
class AnswersTest {

    static Trial trial(Job.Kind job, long size) {
        return new Trial(job, "test", size, 1, Duration.ZERO, Duration.ZERO, Trial.Servers.NONE, Map.of(), "");
    }

    static void assertRefused(Job job, String because) {
        assertThatExceptionOfType(WrongAnswerException.class)
                .isThrownBy(job::measure)
                .withMessageContaining(because);
    }

    private static List<OrderSums.Sale> sales(int orders) {
        return LongStream.range(0, orders)
                .mapToObj(order -> OrderSums.parse(OrderSums.line(order).value()))
                .filter(Objects::nonNull)
                .toList();
    }

    @Test
    void ordersAreAHundredBytesAndAboutATenthAreCancelled() {
        assertThat(OrderSums.line(31_999_999).value()).hasSize(100);
        assertThat(sales(10_000)).hasSizeBetween(8900, 9100);
    }

    @Test
    void aSaleThatIsCountedTwiceIsRefused() {
        OrderSums job = new OrderSums(trial(Job.Kind.ORDER_SUMS, 5000));
        Totals.Part sums = job.sums().newPart();
        sales(5000).forEach(sale -> sums.add(sale.merchant(), sale.amount()));
        assertThatNoException().isThrownBy(job::measure);

        sums.add("merchant-1", 5);
        assertRefused(job, "The number of sales");
    }

    @Test
    void salesThatWereNotRegroupedAreRefusedUnlessTheContenderSaysSo() {
        OrderSums job = new OrderSums(trial(Job.Kind.ORDER_SUMS, 5000));
        List<Totals.Part> parts = List.of(job.sums().newPart(), job.sums().newPart());
        sales(5000).forEach(sale -> parts.get((int) (sale.amount() % 2)).add(sale.merchant(), sale.amount()));
        assertRefused(job, "more than one task");

        job.partialSums();
        assertThatNoException().isThrownBy(job::measure);
    }

    @Test
    void callsOutOfOrderAreRefused() {
        SlowCalls job = new SlowCalls(trial(Job.Kind.SLOW_CALLS, 2));
        job.call(SlowCalls.line(1000).value());
        job.call(SlowCalls.line(0).value());
        assertRefused(job, "out of order");
    }

    @Test
    void windowedSumsThatCountARepeatedOrderAreRefused() {
        assertThatNoException().isThrownBy(windowSums(true)::measure);
        assertRefused(windowSums(false), "The total of");
    }

    private static WindowSums windowSums(boolean skipsRepeats) {
        WindowSums job = new WindowSums(trial(Job.Kind.WINDOW_SUMS, 500));
        JsonMapper json = new JsonMapper();
        Set<String> seen = new HashSet<>();
        Map<String, Long> totals = new HashMap<>();
        for (int record = 0; record <= 500; record++) {
            Order order = json.readValue(WindowSums.line(record, 500).value(), Order.class);
            if (seen.add(order.orderId()) || !skipsRepeats) {
                totals.merge(order.pane(), order.amount(), Long::sum);
                job.added();
            }
        }
        job.resultsAreIn(() -> totals);
        return job;
    }
}
