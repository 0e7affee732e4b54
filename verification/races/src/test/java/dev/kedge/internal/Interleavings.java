package dev.kedge.internal;

import java.util.ArrayList;
import java.util.List;
import org.jetbrains.lincheck.Lincheck;

/** Lincheck runs a scenario again and again, and switches between its threads at other reads and writes each time. */
public final class Interleavings {

    private Interleavings() {}

    /** Fails, with the steps that led there, if in any of so many runs it throws or can never end. */
    public static void check(int runs, Runnable scenario) {
        Lincheck.runConcurrentTest(runs, () -> {
            // Lincheck follows new threads only once it has seen a static call on their class.
            Thread.interrupted();
            scenario.run();
        });
    }

    /** Runs each action on a thread of its own, and waits for them all. */
    public static void together(Runnable... actions) {
        List<Thread> threads = new ArrayList<>();
        for (Runnable action : actions) {
            threads.add(new Thread(action));
        }
        threads.forEach(Thread::start);
        threads.forEach(Interleavings::join);
    }

    private static void join(Thread thread) {
        try {
            thread.join();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
