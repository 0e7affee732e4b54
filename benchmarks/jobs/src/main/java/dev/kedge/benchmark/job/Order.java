package dev.kedge.benchmark.job;

import java.time.Duration;
import java.time.Instant;

/** What the jobs with state read, as JSON. */
public record Order(String orderId, String merchantId, long amount, Instant time) {

    public static final Duration WINDOW = Duration.ofMinutes(1);

    /** Event time moves by this much with each order. */
    public static final Duration STEP = Duration.ofMillis(2);

    private static final String MERCHANT = "merchant-";
    private static final Instant START = Instant.parse("2020-01-01T00:00:00Z");

    static Order numbered(long number, int merchant) {
        return new Order(
                "order-" + number,
                MERCHANT + merchant,
                1L + Dice.roll(number, 1, 100_000),
                START.plusMillis(number * STEP.toMillis()));
    }

    static int numberOf(String merchant) {
        return Integer.parseInt(merchant, MERCHANT.length(), merchant.length(), 10);
    }

    public static String paneOf(String merchant, long windowStart) {
        return merchant + '@' + windowStart;
    }

    /** Its merchant and minute: the key of its total among the results. */
    public String pane() {
        return paneOf(merchantId, time.toEpochMilli() / WINDOW.toMillis() * WINDOW.toMillis());
    }

    Line line() {
        return new Line(
                null,
                "{\"orderId\":\"" + orderId + "\",\"merchantId\":\"" + merchantId + "\",\"amount\":" + amount
                        + ",\"time\":\"" + time + "\"}");
    }
}
