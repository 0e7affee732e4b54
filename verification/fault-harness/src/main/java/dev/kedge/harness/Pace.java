package dev.kedge.harness;

import java.util.concurrent.TimeUnit;

/** Keeps to a timetable. */
final class Pace {
    private Pace() {}

    static void sleepUntil(long nanoTime) {
        try {
            TimeUnit.NANOSECONDS.sleep(nanoTime - System.nanoTime());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }
}
