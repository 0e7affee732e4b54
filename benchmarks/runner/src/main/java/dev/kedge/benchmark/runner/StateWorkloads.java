package dev.kedge.benchmark.runner;

import static dev.kedge.benchmark.job.Metric.ALLOCATED;
import static dev.kedge.benchmark.job.Metric.BROKER_CPU;
import static dev.kedge.benchmark.job.Metric.CPU;
import static dev.kedge.benchmark.job.Metric.DATABASE_CPU;
import static dev.kedge.benchmark.job.Metric.GROWTH;
import static dev.kedge.benchmark.job.Metric.HEAP;
import static dev.kedge.benchmark.job.Metric.IDLE_CPU;
import static dev.kedge.benchmark.job.Metric.IDLE_TRANSACTIONS;
import static dev.kedge.benchmark.job.Metric.OVERALL_RATE;
import static dev.kedge.benchmark.job.Metric.P50;
import static dev.kedge.benchmark.job.Metric.P99;
import static dev.kedge.benchmark.job.Metric.RATE;
import static dev.kedge.benchmark.job.Metric.TRANSACTIONS;
import static dev.kedge.benchmark.job.Metric.TREND;

import dev.kedge.benchmark.job.Job.Kind;
import dev.kedge.benchmark.job.Metric;
import dev.kedge.benchmark.job.Trickle;
import java.util.List;
import java.util.stream.Stream;

/** The workloads that measure keyed state. */
final class StateWorkloads {

    private static final List<Metric> THROUGHPUT =
            List.of(RATE, OVERALL_RATE, TREND, CPU, BROKER_CPU, DATABASE_CPU, ALLOCATED, GROWTH);

    private static final long SUMMED_ORDERS = 20_000_000;

    private StateWorkloads() {}

    static List<Workload> all() {
        return List.of(state(), businessKey(), millionKeys(), trickle(), idle());
    }

    private static Workload state() {
        Entry kedge = Entry.kedge("Kedge").sized(SUMMED_ORDERS);
        Entry hop = throughAHop(SUMMED_ORDERS);
        Entry expiring = Entry.kedge("Kedge, fed live, retention 5 s")
                .sized(SUMMED_ORDERS)
                .fedDuringTheRun()
                .with("kedge.state.retention", "5s");
        List<Entry> flink = flink("Flink", "heap", SUMMED_ORDERS);
        String difference =
                "Flink keeps state on its heap, and copies it to a local file each second. Kedge commits it to PostgreSQL before it publishes";
        return new Workload(
                "state",
                "Sums by merchant and minute in keyed state, published",
                Kind.MINUTE_SUMS,
                THROUGHPUT,
                both(List.of(kedge, hop, expiring), flink),
                both(
                        inRate(kedge, flink, difference),
                        inRate(hop, flink, "Also, Flink regroups in memory, and Kedge through a topic")));
    }

    private static Workload businessKey() {
        Entry hop = throughAHop(SUMMED_ORDERS);
        Entry streams = Entry.peer("Kafka Streams, exactly_once_v2", "streams-deduplicated")
                .sized(SUMMED_ORDERS)
                .with("statestore.cache.max.bytes", 128 << 20);
        return new Workload(
                "business-key",
                "The same sums, with repeated orders skipped by their id",
                Kind.DEDUPLICATED_SUMS,
                THROUGHPUT,
                List.of(hop, streams),
                inRate(
                        hop,
                        List.of(streams),
                        "Both regroup through a topic. Kedge commits to PostgreSQL, and publishes at least once. Streams writes to RocksDB and changelog topics, and publishes in a transaction"));
    }

    private static Workload millionKeys() {
        long orders = 5_000_000;
        Entry kedge = Entry.kedge("Kedge").sized(orders);
        List<Entry> flink = flink("Flink on RocksDB", "rocksdb", orders);
        return new Workload(
                "million-keys",
                "A running total for each of a million keys",
                Kind.RUNNING_TOTALS,
                both(THROUGHPUT, List.of(HEAP)),
                both(List.of(kedge), flink),
                inRate(
                        kedge,
                        flink,
                        "Flink's RocksDB is inside its process, and is checkpointed each second. Kedge commits to PostgreSQL"));
    }

    private static Workload trickle() {
        long orders = 10_000;
        return new Workload(
                "trickle",
                "100 orders a second into keyed state, each total published; then no input",
                Kind.TRICKLE,
                List.of(TRANSACTIONS, P50, P99, CPU, BROKER_CPU, DATABASE_CPU, IDLE_TRANSACTIONS, IDLE_CPU),
                List.of(
                        Entry.kedge("Kedge").sized(orders),
                        Entry.kedge("Kedge, linger 85 ms").sized(orders).with("kedge.state.linger", "85ms"),
                        Entry.kedge("Kedge, 2 tasks").sized(orders).with("kedge.components.sum.parallelism", 2),
                        throughAHop(orders)),
                List.of());
    }

    private static Workload idle() {
        return new Workload(
                "idle",
                "A few orders into keyed state, and then a minute with none",
                Kind.TRICKLE,
                List.of(IDLE_CPU),
                List.of(Entry.kedge("Kedge").as(Trickle.IDLE).sized(300)),
                List.of());
    }

    private static Entry throughAHop(long orders) {
        return Entry.kedge("Kedge, through a hop").sized(orders).with("kedge.distributed", true);
    }

    private static List<Entry> flink(String label, String backend, long orders) {
        return Stream.of(2, 1)
                .map(parallelism -> Entry.of(label + ", parallelism " + parallelism, Entry.Program.FLINK)
                        .as(backend)
                        .sized(orders)
                        .with("flink.parallelism.default", parallelism))
                .toList();
    }

    /** Also over the whole run, since what writes to a topic may get its work done before the timed stretches. */
    private static List<Comparison> inRate(Entry entry, List<Entry> settings, String difference) {
        return Stream.of(RATE, OVERALL_RATE)
                .map(metric -> new Comparison(metric, entry, settings, difference))
                .toList();
    }

    private static <T> List<T> both(List<T> first, List<T> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
