package dev.kedge.internal.state.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kedge.Letter;
import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.spi.FailureNote;
import dev.kedge.internal.spi.LetterStore;
import dev.kedge.internal.spi.NotedLetter;
import dev.kedge.internal.spi.OutboundRecord;
import dev.kedge.internal.state.store.OutboxStore;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The records that one outbox's topic has refused. A replay appends one to the outbox again, as it was. */
public final class RefusedLetters implements LetterStore {

    /** Few, since a record may have been refused for its size. */
    private static final int PAGE = 16;

    private final OutboxStore store;
    private final String outbox;
    private final String sink;
    private final Scheduler scheduler;
    private final Runnable announce;

    /** @param announce as {@link TopicOutbox#announce} */
    public RefusedLetters(OutboxStore store, String application, String sink, Scheduler scheduler, Runnable announce) {
        this.store = store;
        this.outbox = TopicOutbox.prefixOf(application) + sink;
        this.sink = sink;
        this.scheduler = scheduler;
        this.announce = announce;
    }

    private Letter letterOf(OutboxStore.Waiting waiting) {
        OutboxStore.Entry entry = waiting.refusal().entry();
        OutboundRecord record = EntryFormat.read(entry.body()).get(0);
        return new NotedLetter(
                Long.toString(waiting.sequence()),
                "refused:" + Long.toHexString(entry.token()),
                null,
                legible(record.key()),
                legible(record.value()),
                new FailureNote(sink, waiting.refusal().error(), null, entry.writtenAt()));
    }

    private static @Nullable Object legible(byte @Nullable [] bytes) {
        try {
            return bytes == null
                    ? null
                    : UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException e) {
            return bytes;
        }
    }

    @Override
    public Scan scan(@Nullable String cursor) {
        try {
            return new RefusalScan(cursor == null ? 0 : Long.parseLong(cursor));
        } catch (NumberFormatException e) {
            throw LetterStore.unknownCursor();
        }
    }

    private final class RefusalScan implements Scan {

        private final Deque<OutboxStore.Waiting> read = new ArrayDeque<>();
        private long last;
        private boolean exhausted;

        RefusalScan(long after) {
            this.last = after;
        }

        @Override
        public boolean hasNext() {
            if (read.isEmpty() && !exhausted) {
                read.addAll(store.refusals(outbox, last, PAGE));
                exhausted = read.size() < PAGE;
            }
            return !read.isEmpty();
        }

        @Override
        public Letter next() {
            OutboxStore.Waiting next = read.remove();
            last = next.sequence();
            return letterOf(next);
        }

        @Override
        public String cursor() {
            return Long.toString(last);
        }
    }

    @Override
    public long count() {
        return store.countRefusals(outbox);
    }

    @Override
    public long replay(Predicate<Letter> which, Consumer<Letter> beforeSending) {
        try {
            return take(which, beforeSending, false);
        } finally {
            announce.run();
        }
    }

    @Override
    public long discard(Predicate<Letter> which) {
        return take(which, letter -> {}, true);
    }

    /** It looks at no more than waited at the start, since a record that is refused again comes back at the end. */
    private long take(Predicate<Letter> which, Consumer<Letter> before, boolean discarding) {
        long taken = 0;
        try {
            long after = 0;
            for (long left = count(); left > 0; left -= PAGE) {
                List<OutboxStore.Waiting> chosen = new ArrayList<>();
                try {
                    for (OutboxStore.Waiting each : store.refusals(outbox, after, (int) Math.min(PAGE, left))) {
                        after = each.sequence();
                        Letter letter = letterOf(each);
                        if (which.test(letter)) {
                            before.accept(letter);
                            chosen.add(each);
                        }
                    }
                } finally {
                    taken += discarding
                            ? store.discard(chosen)
                            : store.replay(outbox, chosen, scheduler.currentTimeMillis());
                }
            }
        } catch (RuntimeException e) {
            throw LetterStore.stopped(discarding, sink, taken, e);
        }
        return taken;
    }
}
