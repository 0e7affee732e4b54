package dev.kedge.benchmark.runner;

import dev.kedge.benchmark.job.Backlog;
import dev.kedge.benchmark.job.Stopwatch;
import dev.kedge.benchmark.job.Trial;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;

/**
 * Writes the input while Kedge reads it, a tenth ahead of what it has committed. Retention starts only once all that the
 * topic held has been committed, so nothing would expire during a run through a full topic.
 */
final class Feeder implements AutoCloseable {

    /** Kedge's group is named after the application and the spout. */
    private static final String SPOUT = ".orders";

    private static final Duration LOOK_EVERY = Duration.ofMillis(250);

    private final Servers servers;
    private final Trial.Servers access;
    private final long lead;
    private final CompletableFuture<Void> writing;
    private volatile boolean closed;

    /** Belongs to the writing thread. */
    private long committed;

    Feeder(Servers servers, Trial.Servers access, Backlog backlog) {
        this.servers = servers;
        this.access = access;
        this.lead = backlog.records() / 10;
        this.writing = CompletableFuture.runAsync(() -> write(backlog), task -> new Thread(task, "feeder").start());
    }

    private void write(Backlog backlog) {
        try {
            servers.fill(access.topic(), backlog, access.partitions(), this::awaitRoomFor);
        } catch (CancellationException expected) {
            // The contender has failed, which its launcher reports.
        }
    }

    private void awaitRoomFor(long record) {
        while (record > committed + lead) {
            if (closed) {
                throw new CancellationException();
            }
            Stopwatch.sleep(LOOK_EVERY);
            committed = servers.broker().topics().committed(access.group() + SPOUT, access.topic()).values().stream()
                    .mapToLong(Long::longValue)
                    .sum();
        }
    }

    @Override
    public void close() {
        closed = true;
        writing.join();
    }
}
