package dev.kedge.internal.engine;

import java.util.Iterator;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A task's bounded queue: any thread offers, and the task takes. Items travel in chunks, so the atomic operations and
 * the wake-up are paid once per chunk. A chunk's room is given back when the task starts on it.
 */
final class Mailbox<T> {

    private static final int PRELOADED = 32;

    private final int capacity;
    private final Runnable wakeReader;
    private final Queue<Chunk> chunks = new ConcurrentLinkedQueue<>();
    private final AtomicInteger size = new AtomicInteger();
    private final Set<Runnable> waitingWriters = ConcurrentHashMap.newKeySet();

    /** The reader owns it; a sweeper only reads it. */
    private Chunk current = Chunk.EMPTY;

    /** Items that {@link #sweep} has removed are null. */
    private static final class Chunk {

        static final Chunk EMPTY = new Chunk(new Object[0], 0);

        final @Nullable Object[] items;
        final int count;

        /** The reader's place. It is here so that no write for each item falls beside what the writers use. */
        int position;

        @SuppressWarnings("UnusedVariable") // It keeps the compiler from leaving out the reads that preload.
        int preloaded;

        Chunk(@Nullable Object[] items, int count) {
            this.items = items;
            this.count = count;
        }
    }

    Mailbox(int capacity, Runnable wakeReader) {
        this.capacity = capacity;
        this.wakeReader = wakeReader;
    }

    /**
     * Claims room for up to {@code wanted} items, which must then be {@linkplain #put put}. If it grants fewer, it runs
     * {@code wakeWriter} when there may be more room.
     */
    int reserve(int wanted, Runnable wakeWriter) {
        int granted = claim(wanted);
        if (granted < wanted) {
            waitingWriters.add(wakeWriter);
            // The reader may have made room just before it could see this writer.
            granted += claim(wanted - granted);
        }
        return granted;
    }

    private int claim(int wanted) {
        while (true) {
            int used = size.get();
            int granted = Math.min(wanted, capacity - used);
            if (granted == 0 || size.compareAndSet(used, used + granted)) {
                return granted;
            }
        }
    }

    /** Takes over the array. */
    void put(@Nullable Object[] items, int count) {
        chunks.add(new Chunk(items, count));
        wakeReader.run();
    }

    @SuppressWarnings("unchecked") // Only an SendBuffer<T> puts.
    @Nullable
    T take() {
        while (current.position < current.count || nextChunk()) {
            if (current.position % PRELOADED == 0) {
                preload();
            }
            Object item = current.items[current.position];
            current.items[current.position++] = null;
            if (item != null) {
                return (T) item;
            }
        }
        return null;
    }

    /**
     * Another core has made most items, and the processor waits for many cache misses at once only if they come in a
     * short loop.
     */
    private void preload() {
        Chunk chunk = current;
        int sum = 0;
        for (int i = chunk.position; i < Math.min(chunk.count, chunk.position + PRELOADED); i++) {
            if (chunk.items[i] instanceof Envelope envelope) {
                sum += envelope.preload();
            } else if (chunk.items[i] instanceof Tree tree) {
                sum += tree.message instanceof String ? 1 : 0;
            }
        }
        chunk.preloaded = sum;
    }

    private boolean nextChunk() {
        Chunk next = chunks.poll();
        if (next == null) {
            return false;
        }
        current = next;
        size.addAndGet(-next.count);
        if (!waitingWriters.isEmpty()) {
            for (Iterator<Runnable> waiting = waitingWriters.iterator(); waiting.hasNext(); ) {
                Runnable writer = waiting.next();
                // Removed first, so that a writer that is woken and finds no room can wait again.
                waiting.remove();
                writer.run();
            }
        }
        return true;
    }

    /**
     * Lets go of items that the reader would drop anyway, so that a blocked reader does not keep them in memory. Any
     * thread: the reader sees either the item or null.
     */
    void sweep(Predicate<T> dead) {
        for (Chunk chunk : chunks) {
            sweep(chunk.items, 0, chunk.count, dead);
        }
        Chunk begun = current;
        sweep(begun.items, 0, begun.count, dead);
    }

    @SuppressWarnings("unchecked") // Only an SendBuffer<T> puts.
    static <T> void sweep(@Nullable Object[] items, int from, int to, Predicate<T> dead) {
        for (int i = from; i < to; i++) {
            Object item = items[i];
            if (item != null && dead.test((T) item)) {
                items[i] = null;
            }
        }
    }

    /** Exact for the reader, and close for others. */
    int size() {
        Chunk begun = current;
        return size.get() + begun.count - begun.position;
    }
}
