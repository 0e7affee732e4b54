package dev.kedge.benchmark.flink;

import dev.kedge.benchmark.job.Stopwatch;
import dev.kedge.benchmark.job.nexmark.Run;
import dev.kedge.benchmark.job.nexmark.Worker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** Runs Nexmark's queries in Flink SQL, on RocksDB. A job ends with its topic, so closing a run waits for that. */
public final class NexmarkOnFlink {

    /** But for the zone, these are what Nexmark's own kit gives Flink. */
    private static final Map<String, String> SQL_SETTINGS = Map.of(
            "flink.table.local-time-zone", "UTC",
            "flink.table.exec.mini-batch.enabled", "true",
            "flink.table.exec.mini-batch.allow-latency", "2 s",
            "flink.table.exec.mini-batch.size", "50000",
            "flink.table.optimizer.distinct-agg.split.enabled", "true");

    private NexmarkOnFlink() {}

    public static void main(String[] arguments) {
        Worker.serve(arguments, NexmarkOnFlink::start);
    }

    private static AutoCloseable start(Run run) throws IOException {
        Path checkpoints = Files.createTempDirectory("checkpoints");
        Map<String, String> properties = new HashMap<>(SQL_SETTINGS);
        properties.putAll(run.properties());
        properties.put("flink.execution.checkpointing.dir", checkpoints.toUri().toString());
        Configuration config = OnFlink.tuned(true, properties);
        StreamTableEnvironment tables = StreamTableEnvironment.create(
                StreamExecutionEnvironment.createLocalEnvironment(config),
                EnvironmentSettings.newInstance().withConfiguration(config).build());
        JobClient job = new NexmarkTables(tables, run)
                .inserts()
                .execute()
                .getJobClient()
                .orElseThrow();
        CompletableFuture<JobExecutionResult> end = job.getJobExecutionResult();
        // Flink begins its first checkpoint once every operator is open.
        while (!end.isDone()
                && !hasCheckpoint(checkpoints.resolve(job.getJobID().toString()))) {
            Stopwatch.sleep(Duration.ofMillis(20));
        }
        return end::join;
    }

    private static boolean hasCheckpoint(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            return false;
        }
        try (Stream<Path> checkpoints = Files.list(directory)) {
            return checkpoints.anyMatch(checkpoint -> Files.exists(checkpoint.resolve("_metadata")));
        }
    }
}
