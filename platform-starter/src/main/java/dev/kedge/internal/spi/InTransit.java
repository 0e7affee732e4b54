package dev.kedge.internal.spi;

import dev.kedge.internal.engine.Progress;
import java.util.concurrent.CompletableFuture;

/**
 * Tuples on their way between replicas. Their senders' trees are over, so a spout's {@link Progress} does not
 * cover them.
 */
public interface InTransit {

    /** For a topology in which no edge crosses. */
    InTransit NONE = component -> CompletableFuture.allOf();

    /**
     * Completes once every tuple that was sent towards this component before the call, by any replica and over any
     * number of hops, has been processed or dead-lettered. It never fails: it waits through an outage. Any thread may
     * call; a caller that loses interest cancels. What depends on the result must not block the thread that
     * completes it.
     */
    CompletableFuture<Void> cleared(String component);
}
