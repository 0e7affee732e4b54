package dev.kedge.test;

import dev.kedge.internal.spi.OutboundRecord;
import dev.kedge.internal.spi.TransactionalLog;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;

/** A turn at a topic that has one writer, refuses nothing and answers at once. */
final class MemoryTransactions implements TransactionalLog {

    private static final CompletableFuture<Boolean> DONE = CompletableFuture.completedFuture(true);

    private final Optional<String> start;
    private final BiConsumer<List<OutboundRecord>, String> topic;
    private Runnable commit = () -> {};

    /** @param topic takes the records and the position of each transaction that is committed */
    MemoryTransactions(Optional<String> start, BiConsumer<List<OutboundRecord>, String> topic) {
        this.start = start;
        this.topic = topic;
    }

    @Override
    public CompletableFuture<?> fence() {
        return DONE;
    }

    @Override
    public CompletableFuture<Optional<String>> position() {
        return CompletableFuture.completedFuture(start);
    }

    @Override
    public CompletableFuture<List<Refusal>> send(List<OutboundRecord> records, String position) {
        commit = () -> topic.accept(records, position);
        return CompletableFuture.completedFuture(List.of());
    }

    @Override
    public CompletableFuture<?> commit() {
        commit.run();
        return DONE;
    }

    @Override
    public CompletableFuture<?> abort() {
        return DONE;
    }

    @Override
    public void close() {}
}
