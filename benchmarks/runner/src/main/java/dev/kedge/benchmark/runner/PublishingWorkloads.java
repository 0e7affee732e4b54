package dev.kedge.benchmark.runner;

import static dev.kedge.benchmark.job.Metric.BROKER_CPU;
import static dev.kedge.benchmark.job.Metric.CPU;
import static dev.kedge.benchmark.job.Metric.DATABASE_CPU;
import static dev.kedge.benchmark.job.Metric.GROWTH;
import static dev.kedge.benchmark.job.Metric.OVERALL_RATE;
import static dev.kedge.benchmark.job.Metric.P50;
import static dev.kedge.benchmark.job.Metric.P99;
import static dev.kedge.benchmark.job.Metric.RATE;

import dev.kedge.benchmark.job.Job.Kind;
import dev.kedge.benchmark.job.Metric;
import dev.kedge.benchmark.job.SlowCalls;
import java.util.List;
import java.util.stream.Stream;

/** The workloads that measure publishing exactly once. */
final class PublishingWorkloads {

    private static final List<Metric> THROUGHPUT = List.of(RATE, OVERALL_RATE, CPU, BROKER_CPU, DATABASE_CPU, GROWTH);

    private static final String DIFFERENCE =
            "Kedge commits each receipt to an outbox in PostgreSQL, and sends it from there. Streams writes only to Kafka";

    private PublishingWorkloads() {}

    static List<Workload> all() {
        return List.of(rate(), latency(), slowCalls());
    }

    private static Workload rate() {
        long orders = 2_000_000;
        Entry kedge = exactlyOnce(orders);
        List<Entry> streams = List.of(streams(1000, orders), streams(100, orders));
        return new Workload(
                "exactly-once",
                "JSON orders are transformed and published exactly once",
                Kind.RECEIPTS,
                THROUGHPUT,
                Stream.concat(Stream.of(kedge, atLeastOnce(orders)), streams.stream())
                        .toList(),
                inRate(kedge, streams, DIFFERENCE));
    }

    private static Workload latency() {
        long orders = 20_000;
        Entry kedge = exactlyOnce(orders);
        Entry streams = streams(100, orders);
        return new Workload(
                "exactly-once-latency",
                "The same at 1,000 orders a second, until a read_committed consumer has the result",
                Kind.PACED_RECEIPTS,
                List.of(P99, P50),
                List.of(kedge, streams),
                List.of(new Comparison(P99, kedge, List.of(streams), DIFFERENCE)));
    }

    private static Workload slowCalls() {
        long orders = 300_000;
        String concurrency = "kedge.components.receipt.concurrency";
        Entry kedge = exactlyOnce(orders).with(concurrency, SlowCalls.CONCURRENCY);
        Entry plain = atLeastOnce(orders).with(concurrency, SlowCalls.CONCURRENCY);
        return new Workload(
                "exactly-once-calls",
                "The same with a 10 ms call for each order, 1,000 keys in order, 200 at once",
                Kind.SLOW_RECEIPTS,
                THROUGHPUT,
                List.of(kedge, plain),
                inRate(kedge, List.of(plain), "Only in the outbox. The calls themselves allow 20,000 a second"));
    }

    private static Entry exactlyOnce(long orders) {
        return Entry.kedge("Kedge").sized(orders);
    }

    private static Entry atLeastOnce(long orders) {
        return Entry.kedge("Kedge, at least once").as("at-least-once").sized(orders);
    }

    private static Entry streams(int commitMillis, long orders) {
        return Entry.peer(
                        "Kafka Streams, exactly_once_v2, a commit each %d ms".formatted(commitMillis),
                        "streams-receipts")
                .sized(orders)
                .with("commit.interval.ms", commitMillis);
    }

    private static List<Comparison> inRate(Entry entry, List<Entry> others, String difference) {
        return Stream.of(RATE, OVERALL_RATE)
                .map(metric -> new Comparison(metric, entry, others, difference))
                .toList();
    }
}
