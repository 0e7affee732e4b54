package dev.kedge.internal.scheduler;

import java.util.concurrent.locks.LockSupport;

/** How a thread waits to be woken. A model checker needs another than the system's, which it lets return at any time. */
interface Parking {

    Parking SYSTEM = new Parking() {
        @Override
        public void park(long nanos) {
            if (nanos == Scheduler.NEVER) {
                LockSupport.park();
            } else {
                LockSupport.parkNanos(nanos);
            }
        }

        @Override
        public void unpark(Thread thread) {
            LockSupport.unpark(thread);
        }
    };

    /** Returns after this long, or sooner: at once if the thread has been unparked since it last parked. */
    void park(long nanos);

    void unpark(Thread thread);
}
