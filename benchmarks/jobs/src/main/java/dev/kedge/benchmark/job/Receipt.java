package dev.kedge.benchmark.job;

/** What the jobs that only transform publish for each order, as JSON under the order's key. */
public record Receipt(String orderId, String merchantId, long net, long tax) {

    /** Each is a key. */
    static final int MERCHANTS = 1000;

    private static final long TAX_PERCENT = 19;

    /** The application's own code. */
    public static Receipt of(Order order) {
        return new Receipt(order.orderId(), order.merchantId(), order.amount(), order.amount() * TAX_PERCENT / 100);
    }

    /** The merchants take turns, so a number of partitions that divides theirs keeps each in one. */
    static Order order(long number) {
        return Order.numbered(number, (int) (number % MERCHANTS));
    }

    static Line line(long number) {
        Order order = order(number);
        return new Line(order.merchantId(), order.line().value());
    }
}
