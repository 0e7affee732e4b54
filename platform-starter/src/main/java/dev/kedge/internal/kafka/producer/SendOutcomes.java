package dev.kedge.internal.kafka.producer;

import dev.kedge.internal.spi.TransactionalLog;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Follows the records of one transaction, and finds those that the broker has refused. Thread-safe.
 *
 * <p>Once a record has failed, the producer fails all that it has yet to send with that failure's exception, so not every
 * record that is given a refusal deserves it. The first one does. So does another that has a refusal of its own which
 * reads alike, since what is passed on for a batch with several bad records is a summary. Others show in the next attempt.
 */
final class SendOutcomes {

    private static final Pattern NUMBERS = Pattern.compile("\\d+");

    private final SizeGuard sizes;
    private final long deadline;

    /** Guarded by this, as are the next three. */
    private final List<TransactionalLog.Refusal> refusals = new ArrayList<>();

    private final Set<Exception> given = Collections.newSetFromMap(new IdentityHashMap<>());
    private final BitSet answered = new BitSet();
    private int unanswered;
    private volatile @Nullable Exception failure;

    /** @param deadline by {@link System#nanoTime} */
    SendOutcomes(SizeGuard sizes, long deadline) {
        this.sizes = sizes;
        this.deadline = deadline;
    }

    /** @param producer takes the record, and calls back or throws */
    void send(int index, int size, Consumer<Callback> producer) {
        SizeGuard.Kind entered = sizes.enter(size);
        if (entered == null) {
            awaitAnswers();
            entered = Objects.requireNonNull(sizes.enter(size));
        }
        SizeGuard.Kind kind = entered;
        Callback callback = (metadata, cause) -> answered(index, size, kind, cause);
        synchronized (this) {
            unanswered++;
        }
        try {
            producer.accept(callback);
        } catch (RuntimeException e) {
            callback.onCompletion(null, e);
        }
    }

    /** A producer whose transaction has just failed may both throw and call back. */
    private synchronized void answered(int index, int size, SizeGuard.Kind kind, @Nullable Exception cause) {
        if (answered.get(index)) {
            return;
        }
        answered.set(index);
        sizes.leave(kind, size, cause == null);
        if (cause != null) {
            failed(cause);
            if (TopicWriter.isOwnFault(cause)
                    && given.add(cause)
                    && (refusals.isEmpty()
                            || wordingOf(cause).equals(wordingOf(refusals.get(0).cause())))) {
                refusals.add(new TransactionalLog.Refusal(index, cause));
            }
        }
        if (--unanswered == 0) {
            notifyAll();
        }
    }

    private static String wordingOf(Throwable cause) {
        return NUMBERS.matcher(cause.toString()).replaceAll("");
    }

    synchronized void failed(Exception cause) {
        if (failure == null) {
            failure = cause;
        }
    }

    boolean hasFailed() {
        return failure != null;
    }

    /** Waits for every answer, and throws if the transaction has failed with no record to blame. */
    synchronized List<TransactionalLog.Refusal> awaitRefusals() {
        awaitAnswers();
        Exception cause = failure;
        if (cause != null && refusals.isEmpty()) {
            throw cause instanceof RuntimeException known ? known : new KafkaException(cause);
        }
        return List.copyOf(refusals);
    }

    private synchronized void awaitAnswers() {
        while (unanswered > 0) {
            long left = deadline - System.nanoTime();
            if (left <= 0) {
                throw new TimeoutException(
                        "The broker did not confirm the records within transaction.timeout.ms", failure);
            }
            try {
                TimeUnit.NANOSECONDS.timedWait(this, left);
            } catch (InterruptedException e) {
                throw new InterruptException(e);
            }
        }
    }
}
