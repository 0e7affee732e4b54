package dev.kedge.internal.scheduler;

import java.util.ArrayList;
import java.util.List;

/** Waits that end only when they are told to. Lincheck knows monitors, and so can tell when all threads wait for ever. */
final class Permits implements Parking {

    private final List<Object> given = new ArrayList<>();

    void give(Object permit) {
        synchronized (given) {
            if (!given.contains(permit)) {
                given.add(permit);
            }
            given.notifyAll();
        }
    }

    void take(Object permit) {
        try {
            synchronized (given) {
                while (!given.remove(permit)) {
                    given.wait();
                }
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void park(long nanos) {
        take(Thread.currentThread());
    }

    @Override
    public void unpark(Thread thread) {
        give(thread);
    }
}
