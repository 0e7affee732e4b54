package dev.kedge.internal.spi;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * One writer's turn at a topic that takes records in transactions, each together with a position.
 *
 * <p>No method blocks, and each result comes within a bounded time. One thread makes the calls, each after the last has
 * completed. After a failure nothing is known of the open transaction, and only {@link #close} may follow.
 */
public interface TransactionalLog extends AutoCloseable {

    /** A record that the topic will not take, by its place among those that were sent. */
    record Refusal(int index, Throwable cause) {}

    /** Comes first. Once it completes, every earlier writer's transaction has ended, and none can commit another. */
    CompletableFuture<?> fence();

    /** That of the last transaction that was committed, if the log still has it. */
    CompletableFuture<Optional<String>> position();

    /** Begins a transaction and writes to it. If any records were refused, it must be aborted; the others may yet be. */
    CompletableFuture<List<Refusal>> send(List<OutboundRecord> records, String position);

    CompletableFuture<?> commit();

    CompletableFuture<?> abort();

    /** It may come at any time. */
    @Override
    void close();
}
