package dev.kedge.benchmark.runner;

import dev.kedge.benchmark.job.Stopwatch;
import dev.kedge.benchmark.job.nexmark.Query;
import dev.kedge.benchmark.job.nexmark.Run;
import dev.kedge.testbed.Topics;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.LongSupplier;

/** Follows one Nexmark run through the broker, and says whether its answers are right. */
final class Verdict implements AutoCloseable {

    private static final Duration LOOK_EVERY = Duration.ofMillis(250);
    private static final Duration STALL_LIMIT = Duration.ofSeconds(90);

    private final Topics topics;
    private final Run run;
    private final Map<Query, Published> published = new EnumMap<>(Query.class);

    Verdict(Topics topics, Run run, Function<Query, Answer> answers) {
        this.topics = topics;
        this.run = run;
        run.queries()
                .forEach(query ->
                        published.put(query, new Published(topics, run.resultsTopic(query), answers.apply(query))));
    }

    /** Of Kedge's spout. */
    String group() {
        return run.servers().group() + ".events";
    }

    /** How many events Kedge has finished with. */
    long committed() {
        return topics.committed(group(), run.servers().topic()).values().stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    /**
     * Returns when Kedge has finished its input and the answers are right, or it has stalled. No result is read before
     * the input is finished, since that would take CPU from the engine.
     */
    void awaitKedge() {
        if (!await(() -> topics.lag(group(), run.servers().topic()) == 0, this::committed)) {
            throw new IllegalStateException("Kedge stalled after %,d events".formatted(committed()));
        }
        await(() -> !catchUp() && faults().isEmpty(), this::results);
    }

    /** False if {@code progress} has stood still for too long. */
    static boolean await(BooleanSupplier done, LongSupplier progress) {
        long seen = -1;
        long movedAt = 0;
        while (!done.getAsBoolean()) {
            long now = progress.getAsLong();
            if (now != seen) {
                seen = now;
                movedAt = System.nanoTime();
            } else if (System.nanoTime() - movedAt > STALL_LIMIT.toNanos()) {
                return false;
            }
            Stopwatch.sleep(LOOK_EVERY);
        }
        return true;
    }

    /** Call it once the engine has stopped, so that no result can follow. */
    void expectRight() {
        catchUp();
        List<String> faults = faults();
        if (!faults.isEmpty()) {
            throw new IllegalStateException("Wrong answers.\n" + String.join("\n", faults));
        }
    }

    long results() {
        return published.values().stream().mapToLong(Published::results).sum();
    }

    /** In milliseconds of the epoch. */
    long lastResultAt() {
        return published.values().stream().mapToLong(Published::lastAt).max().orElseThrow();
    }

    /** Whether there were new results. */
    private boolean catchUp() {
        long before = results();
        published.values().forEach(Published::catchUp);
        return results() > before;
    }

    private List<String> faults() {
        return published.entrySet().stream()
                .flatMap(entry ->
                        entry.getValue().fault().map(fault -> entry.getKey().id() + ": " + fault).stream())
                .toList();
    }

    /** Deletes the results, which can take a gigabyte for each million events. */
    @Override
    public void close() {
        published.values().forEach(Published::close);
        topics.admin()
                .deleteTopics(run.queries().stream().map(run::resultsTopic).toList());
    }
}
