package dev.kedge.benchmark.runner;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/**
 * One row of a workload: a contender and its settings.
 *
 * @param contender which of the program's implementations of the job
 * @param size as in the trial
 * @param fed whether a {@link Feeder} writes the topic during the run; otherwise it is full at the start
 */
record Entry(
        String label,
        Program program,
        String contender,
        long size,
        int partitions,
        boolean fed,
        Map<String, String> properties) {

    enum Program {
        KEDGE("on-kedge", "dev.kedge.benchmark.kedge.OnKedge", 12),
        FLINK("on-flink", "dev.kedge.benchmark.flink.OnFlink", 12),
        STORM("on-storm", "dev.kedge.benchmark.storm.OnStorm", 12),
        PARALLEL_CONSUMER("on-parallel-consumer", "dev.kedge.benchmark.parallel.OnParallelConsumer", 3),
        PEERS("on-peers", "dev.kedge.benchmark.peers.OnPeers", 3);

        final String module;
        final String mainClass;
        final Duration warmUp;

        Program(String module, String mainClass, int warmUpSeconds) {
            this.module = module;
            this.mainClass = mainClass;
            this.warmUp = Duration.ofSeconds(warmUpSeconds);
        }
    }

    static Entry of(String label, Program program) {
        return new Entry(label, program, "default", 0, 4, false, Map.of());
    }

    static Entry kedge(String label) {
        return of(label, Program.KEDGE);
    }

    static Entry storm(String label) {
        return of(label, Program.STORM);
    }

    static Entry peer(String label, String contender) {
        return of(label, Program.PEERS).as(contender);
    }

    Entry as(String variant) {
        return new Entry(label, program, variant, size, partitions, fed, properties);
    }

    Entry sized(long newSize) {
        return new Entry(label, program, contender, newSize, partitions, fed, properties);
    }

    Entry partitioned(int count) {
        return new Entry(label, program, contender, size, count, fed, properties);
    }

    Entry fedDuringTheRun() {
        return new Entry(label, program, contender, size, partitions, true, properties);
    }

    Entry with(String property, Object value) {
        Map<String, String> more = new HashMap<>(properties);
        more.put(property, value.toString());
        return new Entry(label, program, contender, size, partitions, fed, more);
    }
}
