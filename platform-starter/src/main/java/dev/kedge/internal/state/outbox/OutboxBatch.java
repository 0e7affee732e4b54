package dev.kedge.internal.state.outbox;

import dev.kedge.internal.spi.OutboundRecord;
import dev.kedge.internal.spi.TransactionalLog;
import dev.kedge.internal.state.store.OutboxStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The records of one batch, in order, and the entries that they are from. */
final class OutboxBatch {

    private static final Logger LOG = LoggerFactory.getLogger(OutboxBatch.class);

    private static final int LONGEST_ERROR = 1_000;

    private final TopicOutbox outbox;
    private final List<OutboxStore.Taken> entries;
    private final List<OutboundRecord> records = new ArrayList<>();

    /** Where each entry's records end. */
    private final int[] ends;

    private OutboxBatch(TopicOutbox outbox, List<OutboxStore.Taken> entries) {
        this.outbox = outbox;
        this.entries = entries;
        this.ends = new int[entries.size()];
    }

    /** Empty if a successor has changed or deleted an entry. */
    static Optional<OutboxBatch> read(TopicOutbox outbox, List<OutboxStore.Taken> entries) {
        Map<Long, byte[]> bodies = new HashMap<>();
        List<OutboxStore.Taken> missing = new ArrayList<>();
        for (OutboxStore.Taken entry : entries) {
            byte[] body = outbox.takeBody(entry.token());
            if (body == null) {
                missing.add(entry);
            } else {
                bodies.put(entry.token(), body);
            }
        }
        if (!missing.isEmpty()) {
            bodies.putAll(outbox.store.bodies(missing));
        }
        OutboxBatch batch = new OutboxBatch(outbox, entries);
        for (int i = 0; i < entries.size(); i++) {
            byte[] body = bodies.get(entries.get(i).token());
            if (body == null) {
                return Optional.empty();
            }
            batch.records.addAll(EntryFormat.read(body));
            batch.ends[i] = batch.records.size();
        }
        return Optional.of(batch);
    }

    List<OutboundRecord> records() {
        return records;
    }

    long bytes() {
        return entries.stream().mapToLong(OutboxStore.Taken::bytes).sum();
    }

    /** Takes the refused records out of the stored batch, as letters. It does nothing once the lease is lost. */
    void setAside(List<TransactionalLog.Refusal> refusals, long holder) {
        Map<Integer, Throwable> causes = new HashMap<>();
        refusals.forEach(refusal -> causes.put(refusal.index(), refusal.cause()));
        for (int i = 0; i < entries.size(); i++) {
            List<OutboundRecord> rest = new ArrayList<>();
            List<OutboxStore.Refusal> letters = new ArrayList<>();
            for (int index = i == 0 ? 0 : ends[i - 1]; index < ends[i]; index++) {
                Throwable cause = causes.get(index);
                if (cause == null) {
                    rest.add(records.get(index));
                } else {
                    letters.add(new OutboxStore.Refusal(outbox.entryOf(List.of(records.get(index))), errorOf(cause)));
                }
            }
            if (!letters.isEmpty()
                    && outbox.store.setAside(outbox.name, holder, entries.get(i), outbox.entryOf(rest), letters)) {
                LOG.error(
                        "The topic '{}' has refused {} of its records, which wait as dead letters of '{}': {}",
                        outbox.topic,
                        letters.size(),
                        outbox.sink,
                        letters.get(0).error());
            }
        }
    }

    /** In characters that every database can store. */
    private static String errorOf(Throwable cause) {
        String text = cause.toString();
        return text.substring(0, Math.min(text.length(), LONGEST_ERROR)).replaceAll("[^ -~]", "?");
    }
}
