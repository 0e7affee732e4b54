package dev.kedge.internal.engine;

import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What one sender has for one mailbox: gathered into a chunk, and kept here while the mailbox is full. */
final class SendBuffer<T> {

    private static final Object[] NONE = {};
    private static final int SMALLEST_CHUNK = 4;
    private static final int LARGEST_FIRST_CHUNK = 1024;

    private final Mailbox<T> mailbox;
    private final Runnable wakeSender;
    private final List<SendBuffer<?>> unflushed;
    private @Nullable Object[] items = NONE;
    private int start;
    private int end;
    private int expected = SMALLEST_CHUNK;

    /** @param unflushed the sender's buffers that hold something; this one adds itself */
    SendBuffer(Mailbox<T> mailbox, Runnable wakeSender, List<SendBuffer<?>> unflushed) {
        this.mailbox = mailbox;
        this.wakeSender = wakeSender;
        this.unflushed = unflushed;
    }

    void add(T item) {
        if (end == items.length) {
            grow();
        }
        items[end++] = item;
    }

    private void grow() {
        if (end == 0) {
            unflushed.add(this);
        }
        items = Arrays.copyOfRange(items, start, start + Math.max(expected, 2 * (end - start)));
        end -= start;
        start = 0;
    }

    /** Moves as much as there is room for, and returns how many items are left. */
    int flush() {
        int count = end - start;
        int granted = mailbox.reserve(count, wakeSender);
        if (granted == end) {
            mailbox.put(items, granted);
        } else if (granted > 0) {
            mailbox.put(Arrays.copyOfRange(items, start, start + granted), granted);
            Arrays.fill(items, start, start + granted, null);
            start += granted;
        }
        if (granted == count) {
            expected = Math.max(SMALLEST_CHUNK, Math.min(count, LARGEST_FIRST_CHUNK));
            items = NONE;
            start = 0;
            end = 0;
        }
        return count - granted;
    }

    /** As {@link Mailbox#sweep(Predicate)}. */
    void sweep(Predicate<T> dead) {
        Mailbox.sweep(items, start, end, dead);
    }
}
