package dev.kedge.internal.state.outbox;

import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.spi.OutboundRecord;
import dev.kedge.internal.spi.Outboxes;
import dev.kedge.internal.state.store.Changes;
import dev.kedge.internal.state.store.OutboxStore;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One topic's outbox as one run of one replica knows it, between those who append and its sender. Thread-safe. */
public final class TopicOutbox {

    /** An entry of several records stays below this, so that it fits into any database's statement. */
    private static final int ENTRY_BYTES = 400_000;

    /** No entry counts for less, so that a limit on bytes also limits rows. */
    private static final int LEAST_ENTRY_BYTES = 1 << 10;

    private static final int MOST_BYTES_AT_HAND = 8 << 20;

    final OutboxStore store;
    final String name;
    final String sink;
    final String topic;
    final Scheduler scheduler;
    final Outboxes.Totals totals;

    private final long maxBytes;

    /** Guarded by this, as are the next two. */
    private final SplittableRandom random;

    /** The bodies that were last appended here, by token, which a sender in this replica need not read. */
    private final Map<Long, byte[]> atHand = new LinkedHashMap<>();

    private long bytesAtHand;

    private final AtomicLong appended = new AtomicLong();
    private volatile @Nullable Survey survey;
    private volatile boolean stopped;
    private volatile Runnable whenAppended = () -> {};
    private volatile Runnable whenSurveyed = () -> {};

    /** @param appended how many bytes this replica had appended before the status was read */
    private record Survey(OutboxStore.Status status, long appended) {}

    /** @param application its stored name */
    public TopicOutbox(
            OutboxStore store,
            String application,
            String sink,
            String topic,
            long maxBytes,
            Scheduler scheduler,
            Outboxes.Totals totals) {
        this.store = store;
        this.name = prefixOf(application) + sink;
        this.sink = sink;
        this.topic = topic;
        this.maxBytes = maxBytes;
        this.scheduler = scheduler;
        this.totals = totals;
        this.random = scheduler.newRandom();
    }

    /** What precedes the sinks' names in those of an application's outboxes. */
    public static String prefixOf(String application) {
        return application + '/';
    }

    public String topic() {
        return topic;
    }

    public Outboxes.Totals totals() {
        return totals;
    }

    /** As {@link OutboxStore#append}. It takes the records even if there is no {@link #room}. */
    public boolean append(Changes marks, List<OutboundRecord> records) {
        List<OutboxStore.Entry> entries = new ArrayList<>();
        int from = 0;
        int size = 0;
        for (int to = 0; to < records.size(); to++) {
            int next = sizeOf(records.get(to));
            if (to > from && size + next > ENTRY_BYTES) {
                entries.add(entryOf(records.subList(from, to)));
                from = to;
                size = 0;
            }
            size += next;
        }
        entries.add(entryOf(records.subList(from, records.size())));
        entries.forEach(this::keep);
        if (!store.append(marks, name, entries)) {
            return false;
        }
        entries.forEach(entry -> appended.addAndGet(entry.bytes()));
        return true;
    }

    /** What a record counts for. */
    public static int sizeOf(OutboundRecord record) {
        return record.size() + EntryFormat.RECORD_BYTES;
    }

    OutboxStore.Entry entryOf(List<OutboundRecord> records) {
        int size = 0;
        for (OutboundRecord record : records) {
            size += sizeOf(record);
        }
        return new OutboxStore.Entry(
                newToken(),
                records.size(),
                Math.max(LEAST_ENTRY_BYTES, size),
                scheduler.currentTimeMillis(),
                EntryFormat.write(records, size));
    }

    /** Never 0. */
    synchronized long newToken() {
        return random.nextLong() | 1;
    }

    private synchronized void keep(OutboxStore.Entry entry) {
        atHand.put(entry.token(), entry.body());
        bytesAtHand += weightOf(entry.body());
        for (Iterator<byte[]> oldest = atHand.values().iterator(); bytesAtHand > MOST_BYTES_AT_HAND; oldest.remove()) {
            bytesAtHand -= weightOf(oldest.next());
        }
    }

    /** Null if it must be read from the store. */
    synchronized byte @Nullable [] takeBody(long token) {
        byte[] body = atHand.remove(token);
        bytesAtHand -= body == null ? 0 : weightOf(body);
        return body;
    }

    private static int weightOf(byte[] body) {
        return Math.max(LEAST_ENTRY_BYTES, body.length);
    }

    /** Says that entries have been committed, so that they are sent without waiting for the next look at the store. */
    public void announce() {
        whenAppended.run();
    }

    void whenAppended(Runnable action) {
        whenAppended = action;
    }

    /** Has the action run when there may be room again. */
    public void whenRoomIsMade(Runnable action) {
        whenSurveyed = action;
    }

    /** How many more bytes may be appended, going by the last survey and what this replica has added since. */
    public long room() {
        Survey last = survey;
        return last == null ? 0 : maxBytes - last.status().contents().bytes() - (appended.get() - last.appended());
    }

    /** Reads its status. The first survey makes the outbox's row, so no entry is ever without one. */
    OutboxStore.Status survey() {
        boolean wasFull = room() <= 0;
        long before = appended.get();
        OutboxStore.Status status = store.status(name, newToken());
        survey = new Survey(status, before);
        if (wasFull) {
            whenSurveyed.run();
        }
        return status;
    }

    void setStopped(boolean isStopped) {
        stopped = isStopped;
    }

    boolean isStopped() {
        return stopped;
    }

    /** Null before the first survey. */
    public Outboxes.@Nullable Backlog backlog() {
        Survey last = survey;
        if (last == null) {
            return null;
        }
        OutboxStore.Contents contents = last.status().contents();
        long age = contents.isEmpty() ? 0 : Math.max(0, scheduler.currentTimeMillis() - contents.oldestWrittenAt());
        return new Outboxes.Backlog(contents.records(), contents.bytes(), age, stopped);
    }
}
