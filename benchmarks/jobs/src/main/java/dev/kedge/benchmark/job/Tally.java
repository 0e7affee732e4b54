package dev.kedge.benchmark.job;

/** The state of one merchant's minute. */
public record Tally(int orders, long total) {

    public static final Tally EMPTY = new Tally(0, 0);

    public Tally plus(long amount) {
        return new Tally(orders + 1, total + amount);
    }

    /** Every contender then publishes the total, and clears the state. */
    public boolean completesItsMinute() {
        return orders == MinuteOrders.PER_PANE;
    }
}
