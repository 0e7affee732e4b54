package dev.kedge.internal.spi;

import dev.kedge.Origin;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How this replica stands with the message broker. Any thread may ask, and no answer waits for the broker. */
public interface BrokerStatus extends Troubles {

    /** The partitions that this replica reads now. They come and go with rebalances. */
    List<Partition> partitions();

    /** False while the broker does not answer. True if nothing has needed it yet. */
    boolean isReachable();

    /**
     * What is wrong now, a sentence each: no broker, failing commits, missing topics, unconfirmed writes. They hold no
     * key or payload, and each goes away by itself when its cause does. None is a reason to restart the process.
     */
    @Override
    List<String> troubles();

    /** The offsets that left the log before the spout had read them. It never decreases, also across runs. */
    long lostOffsets(String spout);

    /** The null values that the spout's reader could not take. It never decreases, also across runs. */
    long skippedNulls(String spout);

    /**
     * One partition.
     *
     * @param committed the offset that the broker has confirmed; for a broadcast spout, the one it has processed up to
     * @param lag the end of the log less {@code committed}. The end is about a second old while the broker answers
     * @param holding the oldest record whose tree is open, which the commit cannot pass
     * @param full whether it has used up its budget, so that it admits nothing until one of its trees ends
     * @param paused whether fetching has stopped, because what was fetched is not being admitted
     */
    record Partition(
            String spout,
            int task,
            String topic,
            int partition,
            long committed,
            long lag,
            @Nullable Origin holding,
            boolean full,
            boolean paused) {}
}
