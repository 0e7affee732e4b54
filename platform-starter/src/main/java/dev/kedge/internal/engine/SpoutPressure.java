package dev.kedge.internal.engine;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** Whether a task of one spout can admit no more until trees end, so that nothing below it should linger. Thread-safe. */
final class SpoutPressure {

    private final AtomicInteger heldBack = new AtomicInteger();
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();

    void whenHeldBack(Runnable listener) {
        listeners.add(listener);
    }

    /** A task calls it when its own state changes. */
    void change(boolean nowHeldBack) {
        heldBack.addAndGet(nowHeldBack ? 1 : -1);
        if (nowHeldBack) {
            listeners.forEach(Runnable::run);
        }
    }

    boolean isHeldBack() {
        return heldBack.get() > 0;
    }
}
