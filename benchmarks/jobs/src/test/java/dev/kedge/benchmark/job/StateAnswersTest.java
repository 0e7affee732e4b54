package dev.kedge.benchmark.job;

import static dev.kedge.benchmark.job.AnswersTest.assertRefused;
import static dev.kedge.benchmark.job.AnswersTest.trial;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatNoException;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

/** A contender that gets its keyed state wrong gets no figures. */
class StateAnswersTest {

    private static final JsonMapper JSON = new JsonMapper();

    private final List<Output.Result> published = new ArrayList<>();

    @Test
    void eachMerchantsMinuteIsPublishedOnceFromInputThatIsRoundedUpToWholeMinutes() {
        assertThatNoException().isThrownBy(minuteSums(false, false)::measure);
        assertThat(published).hasSize(2000);
    }

    @Test
    void aMinuteThatIsWrongOrMissingOrPublishedTwiceIsRefused() {
        MinuteSums job = minuteSums(false, false);
        Output.Result first = published.remove(0);
        assertRefused(job, first.total().pane());

        published.add(
                new Output.Result(new Total(first.total().pane(), first.total().total() + 1), 0));
        assertRefused(job, first.total().pane());

        published.add(first);
        assertRefused(job, "The number of results");
    }

    @Test
    void minutesThatCountARepeatedOrderAreRefused() {
        assertThatNoException().isThrownBy(minuteSums(true, true)::measure);
        published.clear();
        assertRefused(minuteSums(true, false), "The total of");
    }

    private MinuteSums minuteSums(boolean withRepeats, boolean skipsRepeats) {
        MinuteOrders input = MinuteOrders.atLeast(30_001, withRepeats);
        MinuteSums job = new MinuteSums(trial(Job.Kind.MINUTE_SUMS, 30_001), input, count -> published);
        Backlog backlog = input.backlog();
        Set<String> seen = new HashSet<>();
        Map<String, Tally> tallies = new HashMap<>();
        for (long record = 0; record < backlog.records(); record++) {
            Order order = JSON.readValue(backlog.lines().apply(record).value(), Order.class);
            if (seen.add(order.orderId()) || !skipsRepeats) {
                Tally tally = job.add(tallies.getOrDefault(order.pane(), Tally.EMPTY), order.amount());
                tallies.put(order.pane(), tally);
                if (tally.completesItsMinute()) {
                    published.add(new Output.Result(new Total(order.pane(), tally.total()), 0));
                }
            }
        }
        return job;
    }

    @Test
    void aRunningTotalThatCountsAnOrderTwiceIsRefused() {
        RunningTotals job = new RunningTotals(trial(Job.Kind.RUNNING_TOTALS, 5000));
        Map<String, Long> totals = new HashMap<>();
        LongStream.range(0, 5000).forEach(number -> add(job, totals, number));
        assertThatNoException().isThrownBy(job::measure);

        add(job, totals, 17);
        assertRefused(job, "The total of merchant");
    }

    private static void add(RunningTotals job, Map<String, Long> totals, long number) {
        Order order = RunningTotals.order(number);
        String merchant = order.merchantId();
        totals.put(merchant, job.add(merchant, totals.getOrDefault(merchant, 0L), order.amount()));
    }

    @Test
    void eachOrderOfATrickleIsMatchedWithItsOwnTotal() {
        Map<String, Long> totals = new HashMap<>();
        for (int number = 0; number < 3000; number++) {
            Order order = MinuteOrders.order(number);
            Total total = new Total(order.pane(), totals.merge(order.pane(), order.amount(), Long::sum));
            published.add(0, new Output.Result(total, number));
        }
        assertThat(Trickle.check(published, 3000))
                .containsExactly(LongStream.range(0, 3000).toArray());

        published.set(0, published.get(1));
        assertThatExceptionOfType(WrongAnswerException.class)
                .isThrownBy(() -> Trickle.check(published, 3000))
                .withMessageContaining("order-2999");
    }
}
