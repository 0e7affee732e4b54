package dev.kedge.internal.state;

import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.spi.CommitGuard;
import dev.kedge.internal.spi.TroubleLog;
import dev.kedge.internal.spi.Troubles;
import dev.kedge.internal.state.store.WriteHistory;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/**
 * One run's watch on a store that can go back in time. It opens when the tokens of all groups have been found, and
 * closes at an incident. While it is open, one worker writes tokens and another keeps the checkpoint.
 */
public final class RollbackGuard implements CommitGuard, Troubles, AutoCloseable {

    private static final Duration CLOSING = Duration.ofSeconds(2);

    private final WriteHistory history;
    private final Scheduler scheduler;
    private final Recovery recovery;
    private final Checkpointer checkpointer;
    private final Queue<CompletableFuture<String>> requests = new ConcurrentLinkedQueue<>();
    private final TroubleLog failures = new TroubleLog();
    private final Scheduler.Worker tokenWorker;
    private final Scheduler.Worker checkWorker;

    public RollbackGuard(WriteHistory history, Scheduler scheduler, Recovery recovery, Checkpointer checkpointer) {
        this.history = history;
        this.scheduler = scheduler;
        this.recovery = recovery;
        this.checkpointer = checkpointer;
        Scheduler.Job tokens =
                new RetriedJob("commit the offsets of records that changed state", failures, this::writeToken);
        Scheduler.Job checks = new RetriedJob(
                "compare the state store with the committed offsets",
                failures,
                () -> isOpen() ? checkpointer.step(scheduler.currentTimeMillis()) : recovery.step());
        this.tokenWorker = scheduler.worker("kedge-store-tokens", tokens);
        this.checkWorker = scheduler.worker("kedge-store-checks", checks);
        tokenWorker.start();
        checkWorker.start();
    }

    @Override
    public boolean isOpen() {
        return recovery.hasPassed() && history.incident().isEmpty();
    }

    @Override
    public CompletableFuture<String> token() {
        CompletableFuture<String> request = new CompletableFuture<>();
        requests.add(request);
        tokenWorker.wake();
        return request;
    }

    /** A request that comes during the write must wait for the next. */
    private long writeToken() {
        List<CompletableFuture<String>> served = List.copyOf(requests);
        if (history.incident().isPresent()) {
            served.forEach(request -> request.cancel(false));
        } else if (!served.isEmpty()) {
            String token = history.token();
            served.forEach(request -> request.complete(token));
        }
        requests.removeIf(CompletableFuture::isDone);
        return Scheduler.NEVER;
    }

    @Override
    public void expect(String token) {
        history.expect(token);
    }

    @Override
    public List<String> troubles() {
        return Stream.of(recovery, checkpointer, failures)
                .flatMap(each -> each.troubles().stream())
                .toList();
    }

    @Override
    public void close() {
        List<Scheduler.Worker> workers = List.of(tokenWorker, checkWorker);
        workers.forEach(Scheduler.Worker::stop);
        if (!scheduler.await(() -> workers.stream().allMatch(Scheduler.Worker::hasEnded), CLOSING)) {
            workers.forEach(Scheduler.Worker::interrupt);
        }
    }
}
