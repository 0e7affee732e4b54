package dev.kedge.benchmark.job;

import java.time.Duration;
import java.util.Map;
import org.HdrHistogram.Histogram;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Transforms a thousand orders a second. An order's latency runs from when it was due to be sent until a {@code
 * read_committed} consumer has its receipt. The sender and that consumer run in the contender's JVM.
 */
final class PacedReceipts implements Transformation {

    private static final Duration BETWEEN_ORDERS = Duration.ofMillis(1);
    private static final double WARM_UP_SHARE = 0.35;

    private final Trial trial;

    PacedReceipts(Trial trial) {
        this.trial = trial;
    }

    @Override
    public Receipt transform(Order order) {
        return Receipt.of(order);
    }

    @Override
    public Figures measure() {
        long[] seenAt = new long[Math.toIntExact(trial.size())];
        ReceiptCheck check = new ReceiptCheck(seenAt.length);
        CommittedReader reader = new CommittedReader(
                trial.servers(), (key, value) -> seenAt[(int) check.accept(key, value)] = System.nanoTime());
        long start = send(reader);
        Stopwatch.await(reader::seen, seenAt.length);
        reader.finish();
        check.finish();

        Histogram micros = new Histogram(3);
        for (int number = Math.max(1, (int) (seenAt.length * WARM_UP_SHARE)); number < seenAt.length; number++) {
            micros.recordValue((seenAt[number] - start - number * BETWEEN_ORDERS.toNanos()) / 1000);
        }
        Figures figures = Figures.empty();
        figures.add(Metric.P50, (double) micros.getValueAtPercentile(50));
        figures.add(Metric.P99, (double) micros.getValueAtPercentile(99));
        return figures;
    }

    /** The first order shows when the contender is ready. Returns that time, from which the others are due. */
    private long send(CommittedReader reader) {
        Map<String, Object> config = Map.of("bootstrap.servers", trial.servers().kafka(), "linger.ms", 0);
        try (Producer<String, String> producer =
                new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
            send(producer, 0);
            Stopwatch.await(reader::seen, 1);
            long start = System.nanoTime();
            for (long number = 1; number < trial.size(); number++) {
                Stopwatch.sleepUntil(start, BETWEEN_ORDERS.multipliedBy(number));
                send(producer, number);
            }
            return start;
        }
    }

    private void send(Producer<String, String> producer, long number) {
        Line line = Receipt.line(number);
        var unused = producer.send(new ProducerRecord<>(trial.servers().topic(), line.key(), line.value()));
    }
}
