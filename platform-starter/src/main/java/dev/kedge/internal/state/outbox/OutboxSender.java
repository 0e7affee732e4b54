package dev.kedge.internal.state.outbox;

import dev.kedge.RetryLaterException;
import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.spi.TransactionalLog;
import dev.kedge.internal.spi.TroubleLog;
import dev.kedge.internal.state.store.OutboxStore;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends one outbox to its topic, a batch in each transaction. Every replica has one, and the holder of the lease works.
 *
 * <p>A turn goes: claim the lease, fence, read Kafka's position, and then take, send and commit for as long as nothing
 * fails. Any failure in Kafka ends the turn, since the next one finds out what became of the transaction. The lease only
 * keeps senders from fencing each other. What makes a batch go out once is that it is taken under a lease that is checked
 * after the fencing: a sender that was frozen either finds its lease gone, or has been fenced before its successor read
 * the position.
 */
public final class OutboxSender implements Scheduler.Job, AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(OutboxSender.class);

    private static final long BATCH_BYTES = 4 << 20;

    /** From the start of one transaction to the next, unless there is a backlog. */
    private static final long PACE = TimeUnit.MILLISECONDS.toNanos(50);

    /** Between looks at the outbox: just after the holder has emptied it, while it is in use, and otherwise. */
    private static final long EAGER_SURVEY = TimeUnit.MILLISECONDS.toNanos(25);

    private static final long BUSY_SURVEY = TimeUnit.MILLISECONDS.toNanos(200);
    private static final long IDLE_SURVEY = TimeUnit.SECONDS.toNanos(1);

    private static final long REST_AFTER = TimeUnit.SECONDS.toNanos(10);

    /** Well before Kafka forgets the position or the producer, which would fail the next transaction. */
    private static final long RELEASE_AFTER = TimeUnit.HOURS.toNanos(1);

    private static final long FIRST_BACKOFF = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long LONGEST_BACKOFF = TimeUnit.SECONDS.toNanos(5);
    private static final long STOPPED_BACKOFF = TimeUnit.SECONDS.toNanos(30);
    private static final long STORE_BACKOFF = TimeUnit.MILLISECONDS.toNanos(500);
    private static final Duration BEHIND = Duration.ofSeconds(30);

    private static final long UNKNOWN = -1;

    private final TopicOutbox outbox;
    private final Scheduler scheduler;
    private final LongFunction<TransactionalLog> logs;
    private final OutboxLease lease;
    private final PositionCheck positions;
    private final TroubleLog troubles;
    private final Scheduler.Worker worker;
    private final AtomicBoolean announced = new AtomicBoolean();
    private final OutboxDrain drain = new OutboxDrain();

    /** Not null during a turn. The worker owns this and the rest. */
    private @Nullable TransactionalLog log;

    private @Nullable Request<?> request;
    private long outboxId;

    /** The number of the last batch that Kafka has committed. */
    private long confirmed = UNKNOWN;

    /** Whether a take may find something to delete or to send. */
    private boolean hasWork;

    /** Whether it takes a turn even with nothing to send, to find out if it could. */
    private boolean curious;

    private int failures;
    private long lastSent = UNKNOWN;
    private long surveyedAt = -IDLE_SURVEY;
    private long workedAt;
    private long takeAt;
    private long claimAt;

    private record Request<T>(CompletableFuture<T> result, Consumer<T> next) {}

    /**
     * @param logs makes one for each turn, given the outbox's id
     * @param resume as for {@link PositionCheck}
     */
    public OutboxSender(
            TopicOutbox outbox, LongFunction<TransactionalLog> logs, Set<String> resume, TroubleLog troubles) {
        this.outbox = outbox;
        this.scheduler = outbox.scheduler;
        this.logs = logs;
        this.lease = new OutboxLease(outbox);
        this.positions = new PositionCheck(outbox, resume, troubles);
        this.troubles = troubles;
        this.worker = scheduler.worker("kedge-" + outbox.sink + "-send", this);
        outbox.whenAppended(() -> {
            if (!announced.getAndSet(true)) {
                worker.wake();
            }
        });
    }

    /** It takes a turn at once if it can, so that a missing right or a restore shows before the first record. */
    public void start() {
        curious = true;
        worker.start();
    }

    /** For an outbox that the topology no longer appends to: it leaves Kafka alone until there is something to send. */
    public void startOnDemand() {
        worker.start();
    }

    @Override
    public long runOnce() {
        try {
            step();
            troubles.clear(worker);
        } catch (RuntimeException | Error e) {
            // Nothing watches this thread, so its death would stop publishing and leave health green.
            troubles.raiseWithTrace(
                    worker,
                    e instanceof RetryLaterException
                            ? "The state store is failing, so Kedge cannot send the outbox of '%s'."
                                    .formatted(outbox.topic)
                            : "Kedge cannot send the outbox of '%s', because of %s."
                                    .formatted(outbox.topic, e.getClass().getName()),
                    e);
            if (!(e instanceof RetryLaterException)) {
                // Another replica may do better, such as one of a later release.
                claimAt = now() + LONGEST_BACKOFF;
                abandonTurn();
            }
            return STORE_BACKOFF;
        }
        long next = Math.min(surveyAt(), lease.renewalAt());
        if (request != null && request.result().isDone()) {
            return 0;
        }
        return Math.max(0, (mayTake() ? Math.min(next, takeAt) : next) - now());
    }

    private void step() {
        // First, so that an open transaction does not wait for the store.
        if (request != null && request.result().isDone()) {
            Request<?> done = request;
            request = null;
            proceed(done);
        }
        if (mayTake() && now() >= takeAt) {
            take();
        }
        if (now() >= lease.renewalAt() && !lease.renew()) {
            endTurn();
        }
        if (now() >= surveyAt()) {
            survey();
        }
    }

    private boolean mayTake() {
        return request == null && confirmed != UNKNOWN && (hasWork || announced.get());
    }

    private long surveyAt() {
        if (!lease.isHeld() && (hasWork || curious)) {
            // As soon as it could be claimed, so that the lease of a dead sender is not left for longer than its term.
            long free = Math.max(claimAt, lease.freeAt());
            if (free >= surveyedAt) {
                return Math.min(free, surveyedAt + surveyPeriod());
            }
        }
        return surveyedAt + surveyPeriod();
    }

    private long surveyPeriod() {
        if (drain.isWanted()) {
            return EAGER_SURVEY;
        }
        if (lease.isActive() && request == null && !hasWork) {
            // Other replicas cannot wake it.
            return Math.max(EAGER_SURVEY, Math.min(BUSY_SURVEY, (surveyedAt - workedAt) / 10));
        }
        if (announced.get() && !lease.isHeld() && lease.freeAt() <= surveyedAt && claimAt <= surveyedAt) {
            return 0;
        }
        return lease.isActive() || announced.get() || outbox.room() <= 0 ? BUSY_SURVEY : IDLE_SURVEY;
    }

    private void survey() {
        if (!lease.isHeld()) {
            announced.set(false);
        }
        boolean forDrain = drain.isWanted();
        OutboxStore.Status status = outbox.survey();
        surveyedAt = now();
        OutboxStore.Head head = status.head();
        lease.observe(head);
        if (forDrain) {
            drain.observe(status.contents());
        }
        reportBacklog();
        if (lease.isHeld() && head.holder() != lease.holder()) {
            endTurn();
        }
        hasWork = !status.contents().isEmpty();
        if (!lease.isHeld() && lastSent != UNKNOWN && head.sent() > lastSent) {
            recovered();
        }
        lastSent = head.sent();
        if (!lease.isHeld()) {
            if ((hasWork || curious) && now() >= claimAt && lease.claim()) {
                beginTurn(head.id());
            }
        } else if (request == null && !hasWork) {
            idle();
        }
    }

    private void reportBacklog() {
        if (Objects.requireNonNull(outbox.backlog()).ageMillis() < BEHIND.toMillis()) {
            troubles.clear(outbox);
        } else {
            troubles.raise(
                    outbox,
                    "The outbox of '%s' is more than %d s behind%s."
                            .formatted(
                                    outbox.topic,
                                    BEHIND.toSeconds(),
                                    outbox.room() > 0 ? "" : ", and full, so it holds its spouts back"));
        }
    }

    private void idle() {
        if (now() - workedAt >= RELEASE_AFTER) {
            endTurn();
        } else if (lease.isActive() && now() - workedAt >= REST_AFTER) {
            lease.rest();
        }
    }

    private void beginTurn(long id) {
        outboxId = id;
        workedAt = now();
        await(this::fence, fenced -> await(() -> log().position(), this::compare));
    }

    private CompletableFuture<Boolean> fence() {
        log = logs.apply(outboxId);
        return log.fence().thenApply(fenced -> true);
    }

    private void compare(Optional<String> position) {
        OutboxStore.Status status;
        try {
            status = outbox.survey();
        } catch (RetryLaterException e) {
            abandonTurn();
            throw e;
        }
        if (status.head().holder() != lease.holder()) {
            endTurn();
            return;
        }
        long sent = status.head().sent();
        switch (positions.judge(position, status)) {
            case LEVEL -> resumeAfter(sent);
            case BATCH_IS_SENT -> resumeAfter(sent + 1);
            case SET -> await(() -> log().send(List.of(), positionOf(sent)), none -> commit(sent, 0));
            case AHEAD -> {
                curious = true;
                claimAt = now() + STOPPED_BACKOFF;
                endTurn();
            }
        }
    }

    private void resumeAfter(long batch) {
        confirmed = batch;
        curious = false;
        hasWork = true;
    }

    private void take() {
        announced.set(false);
        hasWork = true;
        OutboxStore.Batch taken = outbox.store
                .take(outbox.name, lease.holder(), confirmed, BATCH_BYTES)
                .orElse(null);
        if (taken == null || taken.sent() != confirmed) {
            // If the store has gone back in time, the next turn says so.
            curious = taken != null;
            endTurn();
            return;
        }
        lease.renewed();
        if (outbox.room() <= 0) {
            outbox.survey();
        }
        if (taken.entries().isEmpty()) {
            hasWork = false;
            recovered();
        } else {
            OutboxBatch.read(outbox, taken.entries()).ifPresentOrElse(this::send, this::endTurn);
        }
    }

    private void send(OutboxBatch batch) {
        long number = confirmed + 1;
        workedAt = now();
        // On a virtual clock a test expects a record's results before any time has passed.
        boolean hurries = batch.bytes() >= BATCH_BYTES || outbox.room() <= 0 || !scheduler.isThreaded();
        takeAt = hurries ? now() : now() + PACE;
        await(() -> log().send(batch.records(), positionOf(number)), refusals -> {
            if (refusals.isEmpty()) {
                commit(number, batch.records().size());
            } else {
                await(() -> log().abort(), aborted -> hasWork = true);
                batch.setAside(refusals, lease.holder());
            }
        });
    }

    private void commit(long number, int records) {
        await(() -> log().commit(), committed -> {
            outbox.totals.published().add(records);
            outbox.totals.transactions().increment();
            resumeAfter(number);
            if (records > 0) {
                recovered();
            }
        });
    }

    private String positionOf(long batch) {
        return new SentPosition(outboxId, batch, lease.holder()).text();
    }

    /** The outbox is being sent, here or in another replica. */
    private void recovered() {
        failures = 0;
        curious = false;
        troubles.clear(this);
        positions.clear();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The result is looked at when the worker has woken.
    private <T> void await(Supplier<CompletableFuture<T>> call, Consumer<T> next) {
        CompletableFuture<T> result;
        try {
            result = call.get();
        } catch (RuntimeException e) {
            result = CompletableFuture.failedFuture(e);
        }
        request = new Request<>(result, next);
        result.whenComplete((value, failure) -> worker.wake());
    }

    private <T> void proceed(Request<T> done) {
        T value;
        try {
            value = done.result().join();
        } catch (CompletionException | CancellationException e) {
            failed(Objects.requireNonNullElse(e.getCause(), e));
            return;
        }
        done.next().accept(value);
    }

    /** The lease is let go, since another replica may be able to reach Kafka. */
    private void failed(Throwable cause) {
        // To be fenced once is part of any takeover.
        if (++failures == 1) {
            LOG.info("A turn at sending the outbox of '{}' has ended: {}", outbox.topic, cause.toString());
        } else {
            troubles.raise(this, "Kedge cannot publish to '" + outbox.topic + "' exactly once", cause);
        }
        curious = true;
        claimAt = now() + Math.min(LONGEST_BACKOFF, (long) Math.scalb((double) FIRST_BACKOFF, failures - 1));
        endTurn();
    }

    private void endTurn() {
        closeLog();
        lease.release();
    }

    /** As {@link #endTurn}, without the store. */
    private void abandonTurn() {
        lease.forget();
        closeLog();
    }

    private void closeLog() {
        TransactionalLog ended = log;
        log = null;
        request = null;
        confirmed = UNKNOWN;
        if (ended != null) {
            ended.close();
        }
    }

    private TransactionalLog log() {
        return Objects.requireNonNull(log);
    }

    private long now() {
        return scheduler.nanoTime();
    }

    /** Begins to watch for all that is in the outbox now to be sent, by any replica. The result says if waiting is over. */
    public BooleanSupplier drain() {
        drain.begin();
        worker.wake();
        return () -> drain.isDone() || outbox.isStopped();
    }

    /** Comes after {@link #drain}, and says so if that did not end. */
    @Override
    public void close() {
        scheduler.end(worker);
        if (!drain.isDone()) {
            LOG.warn(
                    "Records may be left in the outbox of '{}'. They are sent by a replica that has this database",
                    outbox.topic);
        }
    }

    @Override
    public void finish() {
        try {
            endTurn();
        } catch (RuntimeException e) {
            LOG.debug("The lease on the outbox of '{}' is left to run out", outbox.topic, e);
        }
    }
}
