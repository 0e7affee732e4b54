package dev.kedge.internal.engine;

/**
 * Lets the watchdog sleep while no task runs. A task writes {@code recent} and then reads {@code asleep}, and the watchdog
 * does the reverse, so at least one sees the other.
 */
final class Activity {

    private final Runnable wakeWatchdog;
    private volatile boolean recent;
    private volatile boolean asleep;

    Activity(Runnable wakeWatchdog) {
        this.wakeWatchdog = wakeWatchdog;
    }

    /** For a task, once its pass can be seen. */
    void note() {
        if (!recent) {
            recent = true;
            if (asleep) {
                wakeWatchdog.run();
            }
        }
    }

    /**
     * For the watchdog. If it returns true, the next {@link #note} wakes it.
     *
     * @param busy whether it has just seen a pass or a call under way
     */
    boolean maySleep(boolean busy) {
        asleep = true;
        if (!busy && !recent) {
            return true;
        }
        asleep = false;
        recent = false;
        return false;
    }
}
