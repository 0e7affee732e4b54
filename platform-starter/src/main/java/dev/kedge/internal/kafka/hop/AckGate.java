package dev.kedge.internal.kafka.hop;

import dev.kedge.internal.engine.Sink;
import dev.kedge.internal.kafka.Subscription;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Holds back the acks of the tuples that are written to one hop until the reading end has finished them, for as long as
 * some replica reads the spouts above the hop and not the hop. Such a replica may be of a release that knows nothing of
 * hops that it does not read. It takes a committed record for a processed one, and would move the shared watermark past
 * what is in the hop. Thread-safe.
 */
final class AckGate {

    private static final Logger LOG = LoggerFactory.getLogger(AckGate.class);

    /** A replica that is starting may be in the hop's group first, and so hide one that is only in the spout's. */
    private static final int CHECKS_TO_OPEN = 5;

    private final Hop hop;
    private final List<Subscription> spouts;
    private final Supplier<CompletableFuture<Void>> hopCleared;

    /** Nothing is held once this is done. */
    private volatile CompletableFuture<Void> open = new CompletableFuture<>();

    /** Stands for the tuples that were confirmed since the last barrier was set. Guarded by this. */
    private @Nullable CompletableFuture<Void> confirmed;

    /** For the thread that checks. */
    private int checksToGo = 1;

    /** @param spouts those above the hop that have a group */
    AckGate(Hop hop, List<Subscription> spouts, Supplier<CompletableFuture<Void>> hopCleared) {
        this.hop = hop;
        this.spouts = spouts;
        this.hopCleared = hopCleared;
    }

    Sink around(Sink sender) {
        return tuple -> {
            CompletionStage<?> written = sender.send(tuple);
            return open.isDone() ? written : written.thenCompose(ignored -> finished());
        };
    }

    private synchronized CompletableFuture<Void> finished() {
        if (confirmed == null) {
            confirmed = new CompletableFuture<>();
        }
        return confirmed;
    }

    private synchronized @Nullable CompletableFuture<Void> takeConfirmed() {
        CompletableFuture<Void> taken = confirmed;
        confirmed = null;
        return taken;
    }

    /** Sets one barrier for all the tuples that were confirmed since the last call. */
    @SuppressWarnings("FutureReturnValueIgnored") // Neither stage fails.
    void advance() {
        CompletableFuture<Void> tuples = takeConfirmed();
        if (tuples != null) {
            CompletableFuture.anyOf(hopCleared.get(), open).thenRun(() -> tuples.complete(null));
        }
    }

    /** One thread at a time. Acks are held until the first check that finds no such replica. */
    void check(Members ofHop, Function<Subscription, Admin> adminOf) {
        long readers = ofHop.replicasOf(hop.storedSpout());
        boolean mixed = spouts.stream()
                .anyMatch(spout -> Members.of(adminOf.apply(spout), Objects.requireNonNull(spout.groupId()))
                                .replicasOf(spout.storedName())
                        > readers);
        if (mixed) {
            if (open.isDone()) {
                open = new CompletableFuture<>();
            }
            if (checksToGo < CHECKS_TO_OPEN) {
                LOG.info(
                        "Not every replica reads '{}'. Until all do, a record is committed only when its tuples have left"
                                + " that hop, which lowers throughput",
                        hop.topic());
            }
            checksToGo = CHECKS_TO_OPEN;
        } else if (checksToGo > 0 && --checksToGo == 0) {
            open.complete(null);
        }
    }
}
