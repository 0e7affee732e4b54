package dev.kedge.benchmark.job;

import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import tools.jackson.databind.json.JsonMapper;

/**
 * One contender's run of one job, as the runner hands it to a new JVM.
 *
 * @param contender which of the program's implementations of the job to run
 * @param size what the job scales with: records in the topic, words in the vocabulary, or trees held open
 * @param warmUp for a job with endless input; one that reads a topic warms up on its first part
 * @param properties for Spring
 */
public record Trial(
        Job.Kind job,
        String contender,
        long size,
        int repeats,
        Duration warmUp,
        Duration repeatTime,
        Servers servers,
        Map<String, String> properties,
        String resultFile) {

    private static final JsonMapper JSON = new JsonMapper();

    /**
     * What a job does not need is empty.
     *
     * @param processes the id of each server's process, by the metric that counts its CPU
     */
    public record Servers(
            String kafka, String topic, int partitions, String group, String jdbcUrl, Map<Metric, Long> processes) {

        public static final Servers NONE = new Servers("", "", 0, "", "", Map.of());

        /** For a job that keeps state. */
        public String resultsTopic() {
            return group + "-results";
        }

        /** A new map, with the tuning that every peer's consumer gets. */
        public Map<String, Object> consumerConfig() {
            return new HashMap<>(Map.of(
                    "bootstrap.servers", kafka,
                    "auto.offset.reset", "earliest",
                    "max.poll.records", "5000",
                    "receive.buffer.bytes", "-1"));
        }
    }

    /** Starts a contender, and returns while it runs. */
    public interface Start {
        void start(Trial trial, Job job) throws Exception;
    }

    /** The whole of a contender's {@code main}. The JVM ends with status 0 only if the answer was right. */
    @SuppressWarnings("CatchAndPrintStackTrace") // The runner shows the end of this JVM's output.
    public static void run(String[] arguments, Start contender) {
        int status = 1;
        try {
            Trial trial = JSON.readValue(Path.of(arguments[0]), Trial.class);
            Job job = trial.job.create(trial);
            RunningJob.set(job);
            contender.start(trial, job);
            JSON.writeValue(Path.of(trial.resultFile), job.measure());
            status = 0;
        } catch (Throwable e) {
            e.printStackTrace();
        }
        System.exit(status);
    }

    public void writeTo(Path file) {
        JSON.writeValue(file, this);
    }

    public Figures result() {
        return JSON.readValue(Path.of(resultFile), Figures.class);
    }
}
