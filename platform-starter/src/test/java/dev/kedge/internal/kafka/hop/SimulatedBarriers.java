package dev.kedge.internal.kafka.hop;

import dev.kedge.internal.engine.Progress;
import dev.kedge.internal.scheduler.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The real barriers of one replica's hops, kept up on a virtual clock. */
public final class SimulatedBarriers implements Scheduler.Job {

    private final HopBarriers barriers;
    private final Scheduler.Worker worker;
    private final long period;
    private final List<CompletableFuture<Void>> waiting = new ArrayList<>();

    public SimulatedBarriers(Scheduler scheduler, Duration period) {
        this.barriers = new HopBarriers(scheduler::currentTimeMillis);
        this.period = period.toNanos();
        this.worker = scheduler.worker("barriers", this);
        worker.start();
    }

    public CompletableFuture<Void> after(List<Progress> hopsUpstreamFirst) {
        CompletableFuture<Void> passed = barriers.after(hopsUpstreamFirst);
        if (!passed.isDone()) {
            waiting.add(passed);
            worker.wake();
        }
        return passed;
    }

    @Override
    public long runOnce() {
        barriers.advance();
        waiting.removeIf(CompletableFuture::isDone);
        return waiting.isEmpty() ? Scheduler.NEVER : period;
    }

    public void close() {
        worker.stop();
    }
}
