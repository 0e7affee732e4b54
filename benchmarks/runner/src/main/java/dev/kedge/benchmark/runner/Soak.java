package dev.kedge.benchmark.runner;

import dev.kedge.benchmark.job.Job;
import dev.kedge.benchmark.job.Order;
import dev.kedge.benchmark.job.Stopwatch;
import dev.kedge.benchmark.job.Trial;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Twenty minutes of windowed sums in one JVM, fed at the speed of event time, while bolts throw, fail and forget tuples
 * and the broker and the database go down in turn. The totals must be exact at the end.
 */
record Soak(Launcher launcher, Servers servers) {

    private static final Duration LENGTH = Duration.ofMinutes(20);
    private static final Duration OUTAGE = Duration.ofSeconds(10);
    private static final int FAULTS = 8;
    private static final String TOPIC = "soak";

    private record Fault(String name, Runnable begin, Runnable end) {}

    void run() throws IOException {
        Duration length = launcher.options().scaled(LENGTH);
        Entry entry = Entry.kedge("The soak")
                .as("soak")
                .sized(length.dividedBy(Order.STEP))
                .with("benchmark.sum-from", "forgetting")
                .with("kedge.distributed", true)
                .with("kedge.message-timeout", "5s")
                .with("kedge.retry.attempts", 20)
                .with("kedge.state.retention", "2m");
        servers.broker().topics().create(TOPIC, entry.partitions());
        Trial.Servers access = servers.newAccessTo(Job.Kind.WINDOW_SUMS, TOPIC, entry.partitions());
        long start = System.nanoTime();
        CompletableFuture<Void> input = inBackground(() -> servers.fill(
                TOPIC,
                Job.Kind.WINDOW_SUMS.backlog(entry.size(), entry.partitions()).orElseThrow(),
                entry.partitions(),
                // In bursts of a tenth of a second, which spares the machine a wake-up for each record.
                record -> Stopwatch.sleepUntil(start, Order.STEP.multipliedBy(record / 50 * 50))));
        CompletableFuture<Void> faults = inBackground(() -> injectFaults(start, length));
        Path directory = launcher.options().out.resolve("soak").toAbsolutePath();
        launcher.run(Job.Kind.WINDOW_SUMS, entry, access, directory);
        CompletableFuture.allOf(input, faults).join();
        System.out.printf(
                "%n%s%nThe totals of %,d records are exact.%n",
                Files.readString(directory.resolve("vitals.md")), entry.size());
    }

    private void injectFaults(long start, Duration length) {
        List<Fault> faults = List.of(
                new Fault("The database crashes", servers.database()::crash, servers.database()::start),
                new Fault("The broker is killed", servers.broker()::kill, servers.broker()::start),
                new Fault("The database is shut down", servers.database()::stop, servers.database()::start),
                new Fault("The broker is shut down", servers.broker()::stop, servers.broker()::start));
        for (int i = 0; i < FAULTS; i++) {
            Stopwatch.sleepUntil(start, length.dividedBy(FAULTS + 2).multipliedBy(i + 1L));
            Fault fault = faults.get(i % faults.size());
            System.out.printf("%tT %s%n", System.currentTimeMillis(), fault.name);
            fault.begin.run();
            Stopwatch.sleep(launcher.options().scaled(OUTAGE));
            fault.end.run();
        }
    }

    private static CompletableFuture<Void> inBackground(Runnable work) {
        return CompletableFuture.runAsync(work, task -> new Thread(task, "soak").start());
    }
}
