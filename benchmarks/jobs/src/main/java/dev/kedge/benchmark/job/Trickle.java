package dev.kedge.benchmark.job;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import org.HdrHistogram.Histogram;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * A hundred orders a second are summed by merchant and minute, and each one's new {@link Total} is published. An order's
 * latency runs from when it was due to be sent until the broker has its result, to the millisecond. Afterwards the
 * contender is measured with no input. The sender runs in the contender's JVM, and counts in its CPU.
 */
public final class Trickle implements Job {

    /** The contender that is measured only when it has had no input for long enough that the compiler rests too. */
    public static final String IDLE = "idle";

    private static final int WARM_UPS_TO_SETTLE = 5;
    private static final Duration BETWEEN_ORDERS = Duration.ofMillis(10);
    private static final double WARM_UP_SHARE = 0.35;

    /** The orders go on for longer, so that both counts of transactions are read under the same load. */
    private static final double TIMED_SHARE = 0.6;

    private final Trial trial;
    private final Database database;
    private final LongAdder added = new LongAdder();

    Trickle(Trial trial) {
        this.trial = trial;
        this.database = new Database(trial.servers().jdbcUrl());
    }

    /** The application's own code, which returns the new total. Any thread. */
    public long add(long total, long amount) {
        added.increment();
        return total + amount;
    }

    @Override
    public Figures measure() {
        Stopwatch stopwatch = new Stopwatch(added::sum, trial.servers());
        Figures figures = stopwatch.figures();
        int warmUp = (int) (trial.size() * WARM_UP_SHARE);
        Duration timed = BETWEEN_ORDERS.multipliedBy((long) (trial.size() * TIMED_SHARE));

        CompletableFuture<Long> start =
                CompletableFuture.supplyAsync(this::send, task -> new Thread(task, "orders").start());
        stopwatch.await(warmUp);
        figures.add(Metric.TRANSACTIONS, database.transactionsPerSecond(() -> {
            for (int i = 0; i < trial.repeats(); i++) {
                stopwatch.repeat(timed.dividedBy(trial.repeats()));
            }
        }));
        addLatencies(figures, start.join(), warmUp);
        if (trial.contender().equals(IDLE)) {
            Stopwatch.sleep(trial.warmUp().multipliedBy(WARM_UPS_TO_SETTLE));
            for (int i = 0; i < trial.repeats(); i++) {
                // Longer than a repeat, because the system counts a process's CPU time in steps of 10 ms.
                stopwatch.idle(trial.repeatTime().multipliedBy(3));
            }
            return figures;
        }

        Stopwatch.sleep(Database.STATISTICS_DELAY);
        figures.add(Metric.IDLE_TRANSACTIONS, database.transactionsPerSecond(() -> stopwatch.idle(timed.dividedBy(2))));
        return figures;
    }

    /** Returns the time of the first order, in milliseconds of the epoch: that is, when the contender had summed it. */
    private long send() {
        Map<String, Object> config = Map.of("bootstrap.servers", trial.servers().kafka(), "linger.ms", 0);
        try (Producer<String, String> producer =
                new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
            send(producer, 0);
            Stopwatch.await(added::sum, 1);
            long startMillis = System.currentTimeMillis();
            long start = System.nanoTime();
            for (long number = 1; number < trial.size(); number++) {
                Stopwatch.sleepUntil(start, BETWEEN_ORDERS.multipliedBy(number));
                send(producer, number);
            }
            return startMillis;
        }
    }

    /** The key keeps a merchant's orders in order, so that each has one right total. */
    private void send(Producer<String, String> producer, long number) {
        Order order = MinuteOrders.order(number);
        var unused = producer.send(new ProducerRecord<>(
                trial.servers().topic(), order.merchantId(), order.line().value()));
    }

    private void addLatencies(Figures figures, long start, int warmUp) {
        long[] answeredAt = check(new ResultsTopic(trial.servers()).await(trial.size()), Math.toIntExact(trial.size()));
        Histogram millis = new Histogram(3);
        for (int number = Math.max(1, warmUp); number < answeredAt.length; number++) {
            millis.recordValue(answeredAt[number] - start - number * BETWEEN_ORDERS.toMillis());
        }
        figures.add(Metric.P50, millis.getValueAtPercentile(50) * 1e3);
        figures.add(Metric.P99, millis.getValueAtPercentile(99) * 1e3);
    }

    /** Returns when each order's result was published. */
    static long[] check(List<Output.Result> results, int orders) {
        WrongAnswerException.expect("The number of results", orders, results.size());
        Map<Total, Long> published = new HashMap<>();
        results.forEach(result -> published.put(result.total(), result.publishedAt()));
        Map<String, Long> totals = new HashMap<>();
        long[] answeredAt = new long[orders];
        for (int number = 0; number < orders; number++) {
            Order order = MinuteOrders.order(number);
            Total expected = new Total(order.pane(), totals.merge(order.pane(), order.amount(), Long::sum));
            Long at = published.get(expected);
            if (at == null) {
                throw new WrongAnswerException("%s should have published %s".formatted(order.orderId(), expected));
            }
            answeredAt[number] = at;
        }
        return answeredAt;
    }
}
