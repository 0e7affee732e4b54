package dev.kedge.internal.spi;

import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The outboxes of the topics that are published exactly once, over all runs. Thread-safe, and never blocks. */
public interface Outboxes {

    /** Known once the engine exists. */
    List<Entry> outboxes();

    /** One outbox. Its backlog is as this replica last saw it, or null if it has not. */
    record Entry(String sink, String topic, Totals totals, Supplier<@Nullable Backlog> backlog) {}

    /** What this replica has done. */
    record Totals(LongAdder published, LongAdder transactions, LongAdder duplicates) {

        public Totals() {
            this(new LongAdder(), new LongAdder(), new LongAdder());
        }
    }

    /**
     * What all replicas have appended and the broker has yet to commit.
     *
     * @param stopped whether it waits for an operator
     */
    record Backlog(long records, long bytes, long ageMillis, boolean stopped) {}
}
