package dev.kedge.benchmark.job;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** CSV orders of 100 bytes from Kafka are parsed, the cancelled tenth is dropped, and the rest is summed by merchant. */
public final class OrderSums implements Job {

    private static final int MERCHANTS = 1000;
    private static final int LINE_BYTES = 100;
    private static final String FILLER = "x".repeat(LINE_BYTES);

    private final Trial trial;
    private final Totals sums = new Totals();
    private final Map<String, Long> expected = new HashMap<>();
    private final long paid;
    private volatile boolean regrouped = true;

    public record Sale(String merchant, long amount) {}

    OrderSums(Trial trial) {
        this.trial = trial;
        long[] byMerchant = new long[MERCHANTS];
        long count = 0;
        for (long order = 0; order < trial.size(); order++) {
            if (isPaid(order)) {
                byMerchant[merchant(order)] += amount(order);
                count++;
            }
        }
        this.paid = count;
        for (int merchant = 0; merchant < MERCHANTS; merchant++) {
            if (byMerchant[merchant] > 0) {
                expected.put("merchant-" + merchant, byMerchant[merchant]);
            }
        }
    }

    static Line line(long order) {
        String fields = order + ",merchant-" + merchant(order) + ',' + amount(order) + ','
                + (isPaid(order) ? "PAID," : "CANCELLED,");
        return new Line(null, fields + FILLER.substring(fields.length()));
    }

    private static int merchant(long order) {
        return Dice.roll(order, 0, MERCHANTS);
    }

    private static long amount(long order) {
        return 1L + Dice.roll(order, 1, 100_000);
    }

    private static boolean isPaid(long order) {
        return Dice.roll(order, 2, 10) != 0;
    }

    /** Null for a cancelled order. */
    public static @Nullable Sale parse(String line) {
        int merchant = line.indexOf(',') + 1;
        int amount = line.indexOf(',', merchant) + 1;
        int status = line.indexOf(',', amount) + 1;
        return line.startsWith("PAID", status)
                ? new Sale(line.substring(merchant, amount - 1), Long.parseLong(line, amount, status - 1, 10))
                : null;
    }

    /** The whole job for one record, for a contender with no stages. */
    public static void add(String line, Totals.Part sums) {
        Sale sale = parse(line);
        if (sale != null) {
            sums.add(sale.merchant(), sale.amount());
        }
    }

    public Totals sums() {
        return sums;
    }

    /** For a contender that cannot regroup: its threads' sums are merged when they are checked. */
    public Totals partialSums() {
        regrouped = false;
        return sums;
    }

    @Override
    public Figures measure() {
        Stopwatch stopwatch = new Stopwatch(sums::additions, trial.servers());
        stopwatch.runThrough(paid, trial.size(), trial.repeats());
        stopwatch.figures().add(Metric.HEAP, Stopwatch.liveHeapMegabytes());
        WrongAnswerException.expect("The number of sales", paid, sums.additions());
        sums.expect(expected, regrouped);
        return stopwatch.figures();
    }
}
