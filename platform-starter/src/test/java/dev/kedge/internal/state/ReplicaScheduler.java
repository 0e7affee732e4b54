package dev.kedge.internal.state;

import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.scheduler.VirtualScheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;

/** One replica's share of a virtual clock, which can be frozen or killed while the other replicas go on. */
public final class ReplicaScheduler implements Scheduler {

    private final VirtualScheduler clock;
    private final long skewMillis;
    private final List<Worker> workers = new ArrayList<>();
    private final List<Runnable> heldCalls = new ArrayList<>();
    private boolean frozen;

    /** A worker that was made before the last kill never runs again. */
    private int life;

    ReplicaScheduler(VirtualScheduler clock) {
        this(clock, Duration.ZERO);
    }

    /** @param skew how far this replica's time of day is ahead */
    public ReplicaScheduler(VirtualScheduler clock, Duration skew) {
        this.clock = clock;
        this.skewMillis = skew.toMillis();
    }

    public void kill() {
        life++;
        workers.forEach(Worker::stop);
        workers.clear();
        heldCalls.clear();
    }

    public void setFrozen(boolean isFrozen) {
        frozen = isFrozen;
        if (!frozen) {
            workers.forEach(Worker::wake);
            List<Runnable> held = List.copyOf(heldCalls);
            heldCalls.clear();
            held.forEach(Runnable::run);
        }
    }

    @Override
    public Worker worker(String name, Job job) {
        int born = life;
        Worker worker = clock.worker(name, new Job() {
            @Override
            public long runOnce() {
                return born != life || frozen ? NEVER : job.runOnce();
            }

            @Override
            public void finish() {
                if (born == life) {
                    job.finish();
                }
            }
        });
        workers.add(worker);
        return worker;
    }

    @Override
    public Pool pool(String name) {
        int born = life;
        Pool pool = clock.pool(name);
        return new Pool() {
            @Override
            public void execute(Runnable call) {
                pool.execute(() -> {
                    if (born == life && frozen) {
                        heldCalls.add(() -> execute(call));
                    } else if (born == life) {
                        call.run();
                    }
                });
            }

            @Override
            public void shutDown() {
                pool.shutDown();
            }
        };
    }

    @Override
    public long nanoTime() {
        return clock.nanoTime();
    }

    @Override
    public long currentTimeMillis() {
        return clock.currentTimeMillis() + skewMillis;
    }

    @Override
    public SplittableRandom newRandom() {
        return clock.newRandom();
    }

    @Override
    public boolean isThreaded() {
        return false;
    }

    @Override
    public boolean await(BooleanSupplier condition, Duration limit) {
        return clock.await(condition, limit);
    }
}
