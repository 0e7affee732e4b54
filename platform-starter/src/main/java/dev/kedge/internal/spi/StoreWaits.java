package dev.kedge.internal.spi;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** The threads that are waiting for the state store. Such a thread is not hung, since a restart would not help it. */
public final class StoreWaits {

    private static final Set<Thread> WAITING = ConcurrentHashMap.newKeySet();

    private StoreWaits() {}

    /** Flags this thread for as long as the request takes. Requests may nest. */
    public static <T> T during(Supplier<T> request) {
        boolean outermost = WAITING.add(Thread.currentThread());
        try {
            return request.get();
        } finally {
            if (outermost) {
                WAITING.remove(Thread.currentThread());
            }
        }
    }

    public static boolean isWaiting(Thread thread) {
        return WAITING.contains(thread);
    }
}
