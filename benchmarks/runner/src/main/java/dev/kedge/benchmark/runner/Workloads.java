package dev.kedge.benchmark.runner;

import static dev.kedge.benchmark.job.Metric.ALLOCATED;
import static dev.kedge.benchmark.job.Metric.BROKER_CPU;
import static dev.kedge.benchmark.job.Metric.CPU;
import static dev.kedge.benchmark.job.Metric.DATABASE_CPU;
import static dev.kedge.benchmark.job.Metric.HEAP;
import static dev.kedge.benchmark.job.Metric.IDLE_CPU;
import static dev.kedge.benchmark.job.Metric.P50;
import static dev.kedge.benchmark.job.Metric.P99;
import static dev.kedge.benchmark.job.Metric.RATE;

import dev.kedge.benchmark.job.Job.Kind;
import dev.kedge.benchmark.job.Metric;
import java.util.List;
import java.util.stream.Stream;

/** Everything that is measured, and what is compared. A topic's size gives each contender time to finish compiling. */
final class Workloads {

    private static final List<Metric> THROUGHPUT = List.of(RATE, CPU, ALLOCATED);
    private static final List<Metric> WITH_BROKER = List.of(RATE, CPU, BROKER_CPU, ALLOCATED);
    private static final String LISTENERS = "spring.kafka.listener.concurrency";
    private static final String STORM_PENDING = "topology.max.spout.pending";
    private static final String STORM_SHORT_PARKS = "topology.bolt.wait.progressive.level2.count";
    private static final String SAME_AS_STORM =
            "Nowhere: both ack every tuple in one JVM. Storm is a one-worker LocalCluster";
    private static final String NO_REGROUPING =
            "The peer sums each record on the thread that read it. Kedge also regroups by merchant, and tracks each record";
    private static final long MANY_ORDERS = 40_000_000;
    private static final long FEWER_ORDERS = 6_000_000;

    private Workloads() {}

    /** What runs when no workload is named. */
    static List<Workload> standard() {
        return Stream.of(
                        List.of(chain(), wordCount(), latency(), kafka(), distributed(), slowCalls(), windows()),
                        StateWorkloads.all(),
                        PublishingWorkloads.all())
                .flatMap(List::stream)
                .toList();
    }

    private static Workload chain() {
        Entry kedge = Entry.kedge("Kedge");
        Entry local = Entry.kedge("Kedge, LOCAL_OR_SHUFFLE").as("local");
        Entry unobserved = Entry.kedge("Kedge, no observability")
                .as("unobserved")
                .with("spring.autoconfigure.exclude", "dev.kedge.autoconfigure.KedgeObserveAutoConfiguration");
        Entry storm = storm(20_000);
        Entry tightStorm = storm(5000);
        Entry threads = Entry.peer("Three bare threads", "threads");
        return new Workload(
                "chain",
                "Chain: spout → bolt → bolt",
                Kind.CHAIN,
                THROUGHPUT,
                List.of(kedge, storm, unobserved, tightStorm, local, threads),
                List.of(
                        new Comparison(RATE, kedge, List.of(storm, tightStorm), SAME_AS_STORM),
                        new Comparison(RATE, kedge, List.of(threads), "The threads neither track nor ack a tuple")));
    }

    private static Entry storm(int maxPending) {
        return Entry.storm("Storm, max pending " + Tables.number(maxPending)).with(STORM_PENDING, maxPending);
    }

    private static Workload wordCount() {
        Entry kedge = Entry.kedge("Kedge").sized(10_000);
        // With more, the acks overflow the acker's queue: Storm is slower, and strands its last batch.
        Entry storm = storm(2500).sized(10_000);
        Entry many = Entry.kedge("Kedge, 20 + 20 tasks")
                .sized(10_000)
                .with("kedge.components.split.parallelism", 20)
                .with("kedge.components.count.parallelism", 20);
        return new Workload(
                "word-count",
                "Word count: ten words a sentence, 2 + 2 tasks",
                Kind.WORD_COUNT,
                THROUGHPUT,
                List.of(kedge, storm, many),
                List.of(
                        new Comparison(RATE, kedge, List.of(storm), SAME_AS_STORM),
                        new Comparison(CPU, many, List.of(kedge), "Each count task gets every twentieth word")));
    }

    private static Workload latency() {
        Entry kedge = Entry.kedge("Kedge");
        // By default an idle bolt parks briefly a thousand times before it sleeps, which costs CPU and saves latency.
        Entry parking = Entry.storm("Storm, default waits").with(STORM_SHORT_PARKS, 1000);
        Entry sleeping = Entry.storm("Storm, short parks off").with(STORM_SHORT_PARKS, 0);
        return new Workload(
                "latency",
                "Chain at 50,000 roots/s",
                Kind.PACED_CHAIN,
                List.of(P50, P99, CPU, IDLE_CPU),
                List.of(kedge, parking, sleeping),
                Stream.of(P50, P99, CPU)
                        .map(metric -> new Comparison(metric, kedge, List.of(parking, sleeping), SAME_AS_STORM))
                        .toList());
    }

    private static Workload kafka() {
        Entry kedge = Entry.kedge("Kedge").sized(MANY_ORDERS);
        Entry listener =
                Entry.peer("Batch @KafkaListener, 1 thread", "listener").sized(MANY_ORDERS);
        Entry listeners = Entry.peer("Batch @KafkaListener, 2 threads", "listener")
                .sized(MANY_ORDERS)
                .with(LISTENERS, 2);
        Entry consumer = Entry.peer("Bare consumer", "consumer").sized(MANY_ORDERS);
        Entry storm = storm(20_000).sized(FEWER_ORDERS);
        Entry tightStorm = storm(5000).sized(FEWER_ORDERS);
        return new Workload(
                "kafka",
                "CSV orders from Kafka: parse, filter, regroup, sum",
                Kind.ORDER_SUMS,
                WITH_BROKER,
                List.of(kedge, listeners, listener, consumer, storm, tightStorm),
                List.of(
                        new Comparison(RATE, kedge, List.of(listener, listeners), NO_REGROUPING),
                        new Comparison(RATE, kedge, List.of(consumer), NO_REGROUPING),
                        new Comparison(RATE, kedge, List.of(storm, tightStorm), SAME_AS_STORM)));
    }

    private static Workload distributed() {
        Entry kedge = Entry.kedge("Kedge").sized(MANY_ORDERS).with("kedge.distributed", true);
        Entry roomy = Entry.kedge("Kedge, max-pending 50,000")
                .sized(MANY_ORDERS)
                .with("kedge.distributed", true)
                .with("kedge.max-pending", 50_000);
        Entry streams = Entry.peer("Kafka Streams", "streams").sized(MANY_ORDERS);
        Entry flink = Entry.of("Flink", Entry.Program.FLINK).sized(MANY_ORDERS);
        String difference =
                "Streams sends a merchant and an amount. Kedge adds each tuple's id and origin, by which state counts it once";
        return new Workload(
                "distributed",
                "The same orders, regrouped through a topic",
                Kind.ORDER_SUMS,
                WITH_BROKER,
                List.of(kedge, streams, flink, roomy),
                List.of(
                        new Comparison(RATE, kedge, List.of(streams), difference),
                        new Comparison(RATE, roomy, List.of(streams), difference),
                        new Comparison(RATE, kedge, List.of(flink), "Flink regroups in memory, and writes no topic")));
    }

    private static Workload slowCalls() {
        Entry kedge = Entry.kedge("Kedge").sized(400_000);
        Entry parallel =
                Entry.of("Parallel Consumer", Entry.Program.PARALLEL_CONSUMER).sized(400_000);
        Entry listener =
                Entry.peer("@KafkaListener, 4 threads", "listener").sized(4000).with(LISTENERS, 4);
        return new Workload(
                "slow-calls",
                "A 10 ms call, 1,000 keys in order, 200 at once",
                Kind.SLOW_CALLS,
                WITH_BROKER,
                List.of(kedge, parallel, listener),
                Stream.of(RATE, CPU)
                        .map(metric -> new Comparison(
                                metric,
                                kedge,
                                List.of(parallel),
                                "Nowhere. The calls themselves allow 20,000 a second"))
                        .toList());
    }

    private static Workload windows() {
        Entry kedge = Entry.kedge("Kedge").sized(600_000);
        Entry listener = Entry.peer("@KafkaListener, 4 threads", "listener")
                .sized(100_000)
                .with(LISTENERS, 4);
        Entry streams = Entry.peer("Kafka Streams, exactly_once_v2", "streams-exactly-once")
                .sized(1_500_000);
        String difference =
                "Streams regroups through a topic, which Kedge skips. Kedge writes each business key to PostgreSQL; Streams writes to RocksDB and a changelog topic";
        return new Workload(
                "windows",
                "Exact windowed sums from JSON into the database",
                Kind.WINDOW_SUMS,
                List.of(RATE, CPU, BROKER_CPU, DATABASE_CPU, ALLOCATED),
                List.of(kedge, listener, streams),
                List.of(new Comparison(RATE, kedge, List.of(streams), difference)));
    }

    /** Kedge against itself, with ten times as much of one thing. */
    static List<Workload> growth() {
        return List.of(
                growth(
                        "growth-kafka",
                        "Records and partitions (CSV orders from Kafka)",
                        Kind.ORDER_SUMS,
                        Entry.kedge("4 million records, 4 partitions").sized(MANY_ORDERS / 10),
                        Entry.kedge("40 million records, 4 partitions").sized(MANY_ORDERS),
                        Entry.kedge("40 million records, 40 partitions")
                                .sized(MANY_ORDERS)
                                .partitioned(40)),
                growth(
                        "growth-words",
                        "Keys (word count)",
                        Kind.WORD_COUNT,
                        Entry.kedge("10,000 keys, 2 + 2 tasks").sized(10_000),
                        Entry.kedge("100,000 keys, 2 + 2 tasks").sized(100_000)),
                growth(
                        "growth-trees",
                        "Open trees (the chain, whose last bolt holds tuples)",
                        Kind.CHAIN,
                        holding("10,000 open trees", 10_000),
                        holding("100,000 open trees", 100_000)));
    }

    private static Entry holding(String label, int trees) {
        return Entry.kedge(label).as("holding").sized(trees).with("kedge.max-pending", trees + 5000);
    }

    private static Workload growth(String name, String title, Kind job, Entry... entries) {
        return new Workload(name, title, job, List.of(CPU, ALLOCATED, HEAP), List.of(entries), List.of());
    }
}
