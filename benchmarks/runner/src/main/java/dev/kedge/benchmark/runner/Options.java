package dev.kedge.benchmark.runner;

import dev.kedge.benchmark.job.nexmark.Query;
import dev.kedge.testbed.DatabaseProduct;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command line. */
final class Options {

    @Parameters(
            paramLabel = "WORKLOAD",
            description =
                    "chain, word-count, latency, kafka, distributed, slow-calls, windows, state, business-key, million-keys, trickle, idle,"
                            + " exactly-once, exactly-once-latency, exactly-once-calls (by default, all of these); growth, or its parts growth-kafka, growth-words, growth-trees; soak;"
                            + " nexmark, nexmark-check, nexmark-kill.")
    List<String> names = new ArrayList<>();

    @Option(names = "--repeats", description = "Timed stretches in each JVM. Default: ${DEFAULT-VALUE}.")
    int repeats = 5;

    @Option(
            names = "--jvms",
            description =
                    "Runs a workload's rows in turn this many times, each in a new JVM, and pools them. Default: ${DEFAULT-VALUE}.")
    int jvms = 3;

    @Option(
            names = "--scale",
            description = "Multiplies the warm-ups, the repeats' length, the topics and the soak. 0.05 only checks"
                    + " the answers; 5 gives steadier figures. Default: ${DEFAULT-VALUE}.")
    double scale = 1;

    @Option(names = "--only", paramLabel = "REGEX", description = "Runs only the rows whose whole label matches.")
    Pattern only = Pattern.compile(".*");

    @Option(
            names = "--set",
            paramLabel = "NAME=VALUE",
            description = "A Spring, Kafka Streams or (whole-number) Storm property, or a Flink option after"
                    + " 'flink.', to try another setting.")
    Map<String, String> settings = new LinkedHashMap<>();

    @Option(
            names = "--kedge",
            paramLabel = "JAR",
            description = "Another build of the starter, as a jar or a directory of classes, in place of this tree's.")
    @Nullable
    Path kedge;

    @Option(
            names = "--database",
            description =
                    "Where Kedge keeps state: ${COMPLETION-CANDIDATES}. With another than PostgreSQL, only Kedge's"
                            + " rows run, and the results go to a directory of that name. Default: ${DEFAULT-VALUE}.")
    DatabaseProduct database = DatabaseProduct.POSTGRESQL;

    @Option(names = "--events", description = "Nexmark's size. Default: ${DEFAULT-VALUE}.")
    long events = 500_000;

    @Option(names = "--seed", description = "Of Nexmark's events. Default: ${DEFAULT-VALUE}.")
    long seed = 1;

    @Option(
            names = "--queries",
            split = ",",
            paramLabel = "QUERY",
            description = "Which of Nexmark's to run, such as q5,q11. Default: all.")
    List<Query> queries = new ArrayList<>();

    @Option(names = "--jfr", description = "Records a flight recording of each JVM, beside its output.")
    boolean jfr;

    @Option(names = "--out", description = "Where the results go. Default: ${DEFAULT-VALUE}.")
    Path out = Path.of(System.getProperty("kedge.benchmarks", "."), "target", "results");

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this.")
    boolean help;

    List<Query> queries() {
        return Stream.of(Query.values())
                .filter(query -> queries.isEmpty() || queries.contains(query))
                .toList();
    }

    long scaled(long amount) {
        return Math.round(amount * scale);
    }

    Duration scaled(Duration time) {
        return Duration.ofMillis(scaled(time.toMillis()));
    }
}
