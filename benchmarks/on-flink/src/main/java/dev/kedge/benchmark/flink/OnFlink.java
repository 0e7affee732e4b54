package dev.kedge.benchmark.flink;

import dev.kedge.benchmark.job.Trial;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Runs one job in a local environment, with an exactly-once checkpoint to disk each second. */
public final class OnFlink {

    /** Of the trial's properties that are Flink's. */
    private static final String PREFIX = "flink.";

    private OnFlink() {}

    public static void main(String[] arguments) {
        Trial.run(arguments, (trial, job) -> start(trial));
    }

    private static void start(Trial trial) throws Exception {
        StreamExecutionEnvironment flink = StreamExecutionEnvironment.createLocalEnvironment(
                tuned(trial.contender().equals("rocksdb"), trial.properties()));
        switch (trial.job()) {
            case MINUTE_SUMS -> MinuteSumsPipeline.addTo(flink, trial.servers());
            case ORDER_SUMS -> OrderSumsPipeline.addTo(flink, trial.servers());
            case RUNNING_TOTALS -> RunningTotalsPipeline.addTo(flink, trial.servers());
            default -> throw new IllegalArgumentException("Flink does not run " + trial.job());
        }
        var unused = flink.executeAsync("benchmark").getJobExecutionResult().whenComplete((result, failure) -> {
            System.err.println("The job has ended, though its input has no end: " + failure);
            System.exit(1);
        });
    }

    static Configuration tuned(boolean rocksDb, Map<String, String> properties) {
        Map<String, String> config = new HashMap<>();
        String loopback = InetAddress.getLoopbackAddress().getHostAddress();
        config.put("jobmanager.bind-host", loopback);
        config.put("jobmanager.rpc.address", loopback);
        config.put("taskmanager.bind-host", loopback);
        config.put("taskmanager.host", loopback);
        config.put("rest.bind-address", loopback);
        config.put("rest.address", loopback);
        config.put("rest.bind-port", "0");

        config.put("execution.checkpointing.mode", "EXACTLY_ONCE");
        config.put("execution.checkpointing.interval", "1 s");
        Path checkpoints = Path.of(System.getProperty("java.io.tmpdir"), "checkpoints");
        config.put("execution.checkpointing.dir", checkpoints.toUri().toString());
        // A restart would count records again, and so pass for speed.
        config.put("restart-strategy.type", "none");

        if (rocksDb) {
            config.put("state.backend.type", "rocksdb");
            config.put("execution.checkpointing.incremental", "true");
            config.put("state.backend.rocksdb.use-bloom-filter", "true");
            config.put("state.backend.rocksdb.compression.per.level", "NO_COMPRESSION");
            // Enough to cache every block. A local environment would have 128 MB.
            config.put("taskmanager.memory.managed.size", "1 gb");
        } else {
            config.put("state.backend.type", "hashmap");
        }
        config.put("parallelism.default", "2");
        config.put("pipeline.object-reuse", "true");
        // Refuses a type that would fall back on Kryo, which is slow.
        config.put("pipeline.generic-types", "false");
        properties.forEach((name, value) -> {
            if (name.startsWith(PREFIX)) {
                config.put(name.substring(PREFIX.length()), value);
            }
        });
        return Configuration.fromMap(config);
    }
}
