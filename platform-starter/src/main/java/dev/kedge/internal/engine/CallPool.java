package dev.kedge.internal.engine;

import dev.kedge.internal.scheduler.Scheduler;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Runs at most {@code size} calls at once. The rest wait in line, and a thread that ends one call takes the next without
 * parking, which costs far less than being woken for it. Thread-safe.
 */
final class CallPool {

    private final Scheduler.Pool threads;
    private final int size;

    /** Guarded by this. */
    private final Queue<Runnable> line = new ArrayDeque<>();

    private int working;

    CallPool(Scheduler.Pool threads, int size) {
        this.threads = threads;
        this.size = size;
    }

    void execute(Runnable call) {
        if (claimThreadOrWait(call)) {
            threads.execute(() -> work(call));
        }
    }

    private synchronized boolean claimThreadOrWait(Runnable call) {
        if (working == size) {
            line.add(call);
            return false;
        }
        working++;
        return true;
    }

    private void work(Runnable first) {
        for (Runnable call = first; call != null; call = nextOrRest()) {
            call.run();
            // A flag that one handler left set is not meant for the next.
            Thread.interrupted();
        }
    }

    private synchronized @Nullable Runnable nextOrRest() {
        Runnable next = line.poll();
        if (next == null) {
            working--;
        }
        return next;
    }

    /** Whether no thread will soon want for a call. */
    synchronized boolean isStocked() {
        return line.size() > size / 2;
    }

    void shutDown() {
        synchronized (this) {
            line.clear();
        }
        threads.shutDown();
    }
}
