package dev.kedge.internal.kafka.producer;

import dev.kedge.NonRetryableException;
import dev.kedge.RetryLaterException;
import dev.kedge.internal.kafka.AdminCalls;
import dev.kedge.internal.spi.TroubleLog;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Writes to one topic, in order, without holding up the caller. Records go straight to the producer while it takes
 * them. While it does not, or the topic is not known to exist, they wait here and a background thread hands them over.
 * The engine bounds how many can wait. Thread-safe.
 *
 * <p>A write fails with a {@link NonRetryableException} if the broker refuses the record itself, and otherwise with a
 * {@link RetryLaterException}: no record is to blame for a missing topic or a missing right.
 */
public final class TopicWriter {

    /** How long records wait before they fail, which lets go of those that were revoked meanwhile. */
    private static final long LONGEST_WAIT = TimeUnit.SECONDS.toNanos(30);

    /** After waiting records have failed, new ones fail too for this long, so that none overtakes their retries. */
    private static final long REFUSING = TimeUnit.SECONDS.toNanos(1);

    private static final int SUSPECT_BYTES = 500_000;

    private static final long PAUSE = TimeUnit.MILLISECONDS.toNanos(50);

    private final TopicSpec topic;
    private final Supplier<Producer<byte[], byte[]>> producer;
    private final TopicCreator maker;
    private final TopicAudit audit;
    private final Executor background;
    private final TroubleLog troubles;
    private final SizeGuard sizes = new SizeGuard();
    private final AtomicLong handedOver = new AtomicLong();
    private final AtomicLong answered = new AtomicLong();

    private volatile boolean exists;

    /** True while the topic is known to exist and nothing waits. */
    private volatile boolean clear;

    /** Guarded by this. */
    private final Deque<Write> waiting = new ArrayDeque<>();

    private boolean working;
    private @Nullable RuntimeException refusal;
    private long refusedAt;
    private long handedOverAtCheck;
    private long answeredAtCheck;

    public TopicWriter(
            TopicSpec topic,
            Supplier<Producer<byte[], byte[]>> producer,
            TopicCreator maker,
            TopicAudit audit,
            Executor background,
            TroubleLog troubles) {
        this.topic = topic;
        this.producer = producer;
        this.maker = maker;
        this.audit = audit;
        this.background = background;
        this.troubles = troubles;
    }

    /**
     * Returns a stage that completes when the broker has confirmed the record. It blocks for at most 100 ms, once in an
     * outage. A failure that is known at once is thrown, so that the engine sends nothing more with that key.
     */
    public CompletableFuture<RecordMetadata> send(ProducerRecord<byte[], byte[]> record) {
        Write write = new Write(record);
        if (!clear || !write.handOver()) {
            enqueue(write);
        }
        if (write.isCompletedExceptionally()) {
            AdminCalls.await(write);
        }
        return write;
    }

    /** How many the producer knows the topic to have, or 0. It blocks no longer than {@link #send}. */
    public int partitions() {
        try {
            return exists ? producer.get().partitionsFor(topic.name()).size() : 0;
        } catch (KafkaException e) {
            return 0; // The next write meets the same failure, and reports it.
        }
    }

    /** As {@link #send}, but it neither blocks nor throws. */
    public CompletableFuture<RecordMetadata> post(ProducerRecord<byte[], byte[]> record) {
        Write write = new Write(record);
        enqueue(write);
        return write;
    }

    private synchronized void enqueue(Write write) {
        if (refusal != null && System.nanoTime() - refusedAt < REFUSING) {
            write.fail(refusal);
        } else {
            waiting.add(write);
            prepare();
        }
    }

    /** Makes sure, in the background, that the topic exists. */
    public synchronized void prepare() {
        clear = false;
        if (!working) {
            working = true;
            background.execute(this::work);
        }
    }

    /** Called every few seconds, to look into writes that get no answer and topics that were missing. */
    public synchronized void check() {
        boolean stalled = answered.get() == answeredAtCheck && handedOverAtCheck > answeredAtCheck;
        answeredAtCheck = answered.get();
        handedOverAtCheck = handedOver.get();
        if (stalled) {
            troubles.raise(this, "Writes to the topic '" + topic.name() + "' are not being confirmed" + sizeHint());
            exists = false;
        } else {
            troubles.clear(this);
        }
        if (stalled || refusal != null) {
            prepare();
        } else if (audit.isDue()) {
            background.execute(audit::run);
        }
    }

    /** A broker gives no error for a request above its limit, so the producer sends it again for ever. */
    private String sizeHint() {
        int size = sizes.largestUnproven();
        return size < SUSPECT_BYTES
                ? ""
                : (". One has %d bytes, more than any that was confirmed. If the broker closes the connection on a request of"
                                + " that size, set the producer's max.request.size to its limit")
                        .formatted(size);
    }

    private void work() {
        long since = System.nanoTime();
        while (!Thread.currentThread().isInterrupted()) {
            try {
                if (!exists) {
                    maker.ensure(topic);
                    producer.get().partitionsFor(topic.name());
                    exists = true;
                    background.execute(audit::run);
                }
                Write next = nextOrRest();
                if (next == null) {
                    return;
                }
                if (next.handOver()) {
                    removeFirst();
                    since = System.nanoTime();
                } else if (System.nanoTime() - since < PAUSE) {
                    LockSupport.parkNanos(PAUSE / 25);
                } else {
                    throw new TimeoutException(
                            "Earlier records are unconfirmed, or the producer cannot find the topic");
                }
            } catch (RuntimeException e) {
                exists = false;
                boolean passing = e instanceof RetriableException || AdminCalls.isSilence(e);
                if (!passing || System.nanoTime() - since > LONGEST_WAIT) {
                    refuse(e);
                    return;
                }
                LockSupport.parkNanos(Math.max(PAUSE, (System.nanoTime() - since) / 20));
            }
        }
    }

    private synchronized @Nullable Write nextOrRest() {
        refusal = null;
        if (waiting.isEmpty()) {
            working = false;
            clear = true;
        }
        return waiting.peek();
    }

    private synchronized void removeFirst() {
        waiting.remove();
    }

    private synchronized void refuse(RuntimeException cause) {
        refusal = cause;
        refusedAt = System.nanoTime();
        working = false;
        for (Write write = waiting.poll(); write != null; write = waiting.poll()) {
            write.fail(cause);
        }
    }

    /** Whether the broker refuses the record itself, and would every time. */
    static boolean isOwnFault(Exception cause) {
        return cause instanceof RecordTooLargeException
                || cause instanceof RecordBatchTooLargeException
                || cause instanceof InvalidRecordException
                || cause instanceof InvalidTimestampException;
    }

    private final class Write extends CompletableFuture<RecordMetadata> implements Callback {

        private @Nullable ProducerRecord<byte[], byte[]> record;

        /** The thread that is in the producer's {@code send}, which calls back at once if it cannot take the record. */
        private @Nullable Thread sender;

        private final int size;
        private boolean turnedAway;
        private SizeGuard.Kind kind = SizeGuard.Kind.ORDINARY;

        Write(ProducerRecord<byte[], byte[]> record) {
            this.record = record;
            this.size = SizeGuard.sizeOf(record);
        }

        /** Returns false if it must wait for other records, or the producer had no room or no metadata for it. */
        @SuppressWarnings("FutureReturnValueIgnored") // The callback has the same news.
        boolean handOver() {
            SizeGuard.Kind entered = sizes.enter(size);
            if (entered == null) {
                return false;
            }
            kind = entered;
            turnedAway = false;
            sender = Thread.currentThread();
            handedOver.incrementAndGet();
            try {
                producer.get().send(record, this);
            } catch (RuntimeException e) {
                onCompletion(null, e);
            }
            sender = null;
            if (turnedAway) {
                handedOver.decrementAndGet();
                return false;
            }
            record = null;
            return true;
        }

        @Override
        public void onCompletion(@Nullable RecordMetadata metadata, @Nullable Exception failure) {
            sizes.leave(kind, size, failure == null);
            if (failure instanceof TimeoutException && Thread.currentThread().equals(sender)) {
                turnedAway = true;
                return;
            }
            answered.incrementAndGet();
            if (failure == null) {
                complete(metadata);
            } else {
                fail(failure);
            }
        }

        void fail(Exception cause) {
            String message = "Cannot write to the topic '" + topic.name() + "': " + cause.getMessage();
            completeExceptionally(
                    isOwnFault(cause)
                            ? new NonRetryableException(message, cause)
                            : new RetryLaterException(message, cause));
        }
    }
}
