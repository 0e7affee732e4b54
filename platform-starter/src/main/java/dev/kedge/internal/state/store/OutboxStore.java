package dev.kedge.internal.state.store;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The records that wait to be published exactly once, in an outbox for each topic. Its methods are atomic, and block and
 * fail as those of {@link Store} do.
 *
 * <p>Writers append entries side by side, so a lower sequence may be committed after a higher one, and no position can be
 * a sequence. Instead the outbox's one <em>holder</em> takes whichever entries it can see, in order of sequence, as the
 * next numbered batch, which stays as it is until it is confirmed. An entry that was committed before another was
 * appended is never taken after it.
 */
public interface OutboxStore {

    /** The beat of a lease that anyone may take at once. */
    long RESTING = 0;

    /** The most entries in one batch. */
    int MOST_TAKEN = 1_000;

    /**
     * Records that were appended together.
     *
     * @param token random, and new with each body
     * @param bytes what it counts for towards the outbox's size
     */
    @SuppressWarnings("ArrayRecordComponent") // Nothing changes the bytes, and entries are never compared.
    record Entry(long token, int records, int bytes, long writtenAt, byte[] body) {}

    /** Names an entry that is in a batch. */
    record Taken(long sequence, long token, int bytes) {}

    /** The entries of the batch after the one with the number {@code sent}. */
    record Batch(long sent, List<Taken> entries) {}

    /** An entry of one record that the broker has refused. */
    record Refusal(Entry entry, String error) {}

    /** A refusal that waits to be replayed or discarded. */
    record Waiting(long sequence, Refusal refusal) {}

    /**
     * An outbox's own row.
     *
     * @param id random, so that an outbox that was made anew does not pass for the one before
     * @param beat rises for as long as the holder is at work; or {@link #RESTING}
     * @param sent the number of the last batch that was confirmed
     */
    record Head(long id, long holder, long beat, long sent) {}

    /**
     * The entries that are not confirmed. The last three are of no account if there are none.
     *
     * @param hasBatch whether some have been taken
     */
    record Contents(
            long entries,
            long records,
            long bytes,
            boolean hasBatch,
            long oldestWrittenAt,
            long firstSequence,
            long lastSequence) {

        public boolean isEmpty() {
            return entries == 0;
        }
    }

    /** The contents are read first. */
    record Status(Contents contents, Head head) {}

    /**
     * Has the store refuse to work, at once or when it is first reached, unless it has the tables of outboxes.
     *
     * @throws UnusableStoreException if it is known to lack them
     */
    default void requireTables() {}

    /** Whether it outlasts the process. Known once the store is open. */
    boolean isDurable();

    /** As {@link Store#write}, and if the changes are written, so are the entries. */
    boolean append(Changes marks, String outbox, List<Entry> entries);

    /** If the outbox has no row yet, it gets one with this id. */
    Status status(String outbox, long id);

    /** The names that start with the prefix, among those of the outboxes that have a row. */
    List<String> names(String prefix);

    /** Makes the caller the holder, if the holder and its beat are still those that were seen. */
    boolean claim(String outbox, Head seen, long holder);

    /** Raises the beat, and says whether the caller is still the holder. */
    boolean renew(String outbox, long holder);

    /** Lets anyone claim the outbox. Until someone does, the caller is still the holder. */
    void rest(String outbox, long holder);

    /**
     * Renews the lease, deletes the batch if it is the one confirmed, and returns the batch that is due, which is the
     * same until it is confirmed. If the result's {@code sent} is not {@code confirmed}, the outbox has no such batch,
     * and nothing was deleted or taken.
     *
     * @param bytes a new batch ends with the entry that reaches this size
     * @return empty if the caller is not the holder
     */
    Optional<Batch> take(String outbox, long holder, long confirmed, long bytes);

    /** Those of the entries that exist, by token. */
    Map<Long, byte[]> bodies(List<Taken> entries);

    /** Leaves only the rest in an entry, and keeps the refusals. False if the caller is not the holder, or the entry has changed. */
    boolean setAside(String outbox, long holder, Taken entry, Entry rest, List<Refusal> refusals);

    /** In order of sequence, starting behind {@code after}. */
    List<Waiting> refusals(String outbox, long after, int limit);

    long countRefusals(String outbox);

    /** Appends those of the refusals again that still wait, and says how many. Of two callers, one gets a refusal. */
    int replay(String outbox, List<Waiting> refusals, long now);

    /** As {@link #replay}, but they are deleted. */
    int discard(List<Waiting> refusals);

    /** The first of the entries, which make up a batch of that size. */
    static List<Taken> upTo(long bytes, List<Taken> entries) {
        int count = 0;
        for (long size = 0; count < entries.size() && size < bytes; count++) {
            size += entries.get(count).bytes();
        }
        return entries.subList(0, count);
    }
}
