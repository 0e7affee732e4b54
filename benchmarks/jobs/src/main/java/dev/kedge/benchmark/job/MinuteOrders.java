package dev.kedge.benchmark.job;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Whole minutes of orders, in each of which 1,000 merchants have the same number of orders, shuffled. So a count tells
 * when a merchant's minute is complete, in whatever order the partitions are read.
 *
 * @param withRepeats whether one more record in fifty repeats an earlier order, which must count once
 */
record MinuteOrders(long orders, boolean withRepeats) {

    private static final int MERCHANTS = 1000;
    private static final int PER_MINUTE = Math.toIntExact(Order.WINDOW.dividedBy(Order.STEP));
    private static final int[] MERCHANT_BY_POSITION = shuffledMerchants();

    static final int PER_PANE = PER_MINUTE / MERCHANTS;

    static MinuteOrders atLeast(long orders, boolean withRepeats) {
        return new MinuteOrders(Math.max(1, (orders + PER_MINUTE - 1) / PER_MINUTE) * PER_MINUTE, withRepeats);
    }

    private static int[] shuffledMerchants() {
        int[] merchants = IntStream.range(0, PER_MINUTE)
                .map(position -> position % MERCHANTS)
                .toArray();
        for (int position = 1; position < PER_MINUTE; position++) {
            int other = Dice.roll(position, 0, position + 1);
            int merchant = merchants[position];
            merchants[position] = merchants[other];
            merchants[other] = merchant;
        }
        return merchants;
    }

    static Order order(long number) {
        return Order.numbered(number, MERCHANT_BY_POSITION[(int) (number % PER_MINUTE)]);
    }

    Backlog backlog() {
        return withRepeats
                ? new Backlog(
                        Repeats.recordsFor(orders),
                        record -> order(Repeats.originalsIn(Repeats.original(record)))
                                .line())
                : new Backlog(orders, record -> order(record).line());
    }

    long panes() {
        return orders / PER_PANE;
    }

    Map<String, Long> totals() {
        Map<String, Long> totals = new HashMap<>();
        for (long number = 0; number < orders; number++) {
            Order order = order(number);
            totals.merge(order.pane(), order.amount(), Long::sum);
        }
        return totals;
    }
}
