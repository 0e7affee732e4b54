package dev.kedge.internal.state;

import dev.kedge.NonRetryableException;
import dev.kedge.RetryLaterException;
import dev.kedge.internal.engine.Call;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.engine.Ledger;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.spi.OutboundRecord;
import dev.kedge.internal.spi.TroubleLog;
import dev.kedge.internal.state.AppendQueue.Pending;
import dev.kedge.internal.state.outbox.TopicOutbox;
import dev.kedge.internal.state.store.Changes;
import dev.kedge.internal.state.store.Mark;
import dev.kedge.internal.state.store.MarkId;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.Snapshot;
import dev.kedge.internal.state.store.StateRow;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.IntConsumer;

/**
 * Appends the tuples of one sink to its outbox, each once. It knows a tuple as a stateful bolt does, and writes the marks
 * of a round's tuples together with their records.
 *
 * <p>Tuples wait in one queue, whose head stays until it is written, so none overtakes another whatever the store does.
 * They are not acked before then, which is also how a full outbox holds the spouts back. All the sink's tasks share it.
 */
public final class OutboxAppender implements AutoCloseable {

    private static final int MOST_TUPLES = 10_000;
    private static final long MOST_BYTES = 4 << 20;

    /** From the start of one round to the next, unless enough tuples wait. */
    private static final long PACE = TimeUnit.MILLISECONDS.toNanos(25);

    private static final int MOST_CONFLICTS = 20;
    private static final long FULL_PAUSE = TimeUnit.SECONDS.toNanos(1);

    private final Storage storage;
    private final Namespace namespace;
    private final DedupRules rules;
    private final StateScheme scheme;
    private final Identities identities;
    private final RecordedWalks walks;
    private final RerunMarks reruns;
    private final TopicOutbox outbox;
    private final int enough;
    private final Scheduler.Worker worker;

    private final AppendQueue queue = new AppendQueue();
    private final IntConsumer wakeIfDue;

    /** The worker owns this and the rest. */
    private int largestRound = MOST_TUPLES;

    private long roundAt;
    private int conflicts;

    /**
     * @param inputs those that are published exactly once
     * @param retention that of the marks, in milliseconds
     * @param enough how many tuples make a round that does not wait for more
     */
    public OutboxAppender(
            Storage storage,
            String sink,
            Collection<Edge> inputs,
            StateLedger.Upstream upstream,
            long retention,
            TopicOutbox outbox,
            int enough,
            TroubleLog troubles) {
        this.storage = storage;
        this.namespace = storage.namespace(sink, Namespace.Kind.VALUE);
        this.rules = rulesOf(retention);
        this.scheme = new ValueScheme(new BoltRows(storage, sink, namespace.bolt()), rules);
        this.identities = new Identities(
                storage.ids, /* bolt= */ sink, /* storedName= */ namespace.bolt(), upstream.broadcastSpouts());
        this.walks = new RecordedWalks(storage, sink, inputs, upstream);
        this.reruns = new RerunMarks(storage, sink, !upstream.stateful().isEmpty());
        this.outbox = outbox;
        this.enough = enough;
        this.worker = storage.scheduler()
                .worker(
                        "kedge-" + sink + "-append",
                        new RetriedJob("append to the outbox of '" + outbox.topic() + "'", troubles, this::runOnce));
        this.wakeIfDue = waiting -> {
            if (waiting == 1 || waiting == enough) {
                worker.wake();
            }
        };
        outbox.whenRoomIsMade(worker::wake);
    }

    public static DedupRules rulesOf(long retention) {
        return new DedupRules("publish", null, null, false, List.of(), retention, null);
    }

    public void start() {
        worker.start();
    }

    /**
     * Returns a stage that completes when the outbox has the call's tuple.
     *
     * @param appended whether {@link #appendInTransaction} has had it, so that it is no duplicate for having a mark
     */
    public CompletionStage<?> add(Call call, OutboundRecord record, boolean appended) {
        return queue.add(new Pending(call, record, appended), wakeIfDue);
    }

    private long runOnce() {
        long now = storage.scheduler().nanoTime();
        if (queue.isEmpty() && now < roundAt && queue.countArrived() < enough) {
            return roundAt - now;
        }
        queue.takeIn();
        try {
            // Before any tuple comes, so that the next release can be compared with this one.
            EarlierRoutes routes = walks.routes();
            if (queue.isEmpty()) {
                return Scheduler.NEVER;
            }
            long room = outbox.room();
            if (room > 0) {
                // On a virtual clock a test expects a record's results before any time has passed.
                roundAt = storage.scheduler().isThreaded() ? now + PACE : now;
                attempt(queue.next(largestRound, Math.min(room, MOST_BYTES)), routes);
                return 0;
            }
        } catch (RuntimeException e) {
            queue.dropEnded();
            throw e;
        }
        queue.dropEnded();
        return FULL_PAUSE;
    }

    private void attempt(List<Pending> round, EarlierRoutes routes) {
        try {
            run(round, routes);
            conflicts = 0;
            largestRound = Math.min(MOST_TUPLES, 2 * largestRound);
        } catch (Ledger.Conflict e) {
            // The round is planned again, and a few conflicts are part of any rebalance.
            if (++conflicts > MOST_CONFLICTS) {
                throw new RetryLaterException("Appending keeps meeting conflicts", e);
            }
        } catch (NonRetryableException e) {
            narrow(round, e);
        } finally {
            queue.putBack(round);
        }
    }

    /** The store cannot take one of the records, so rounds are halved until that one is alone. */
    private void narrow(List<Pending> round, NonRetryableException cause) {
        if (round.size() == 1) {
            round.get(0).refuse(cause);
        }
        largestRound = round.size() == 1 ? MOST_TUPLES : round.size() / 2;
    }

    private void run(List<Pending> pendings, EarlierRoutes routes) {
        if (pendings.isEmpty()) {
            return;
        }
        Round round = new Round(pendings.size(), storage.store(), false);
        PositionParser positions = new PositionParser();
        List<MarkId> asked = new ArrayList<>(pendings.size());
        List<Call> calls = new ArrayList<>(pendings.size());
        for (Pending pending : pendings) {
            try {
                pending.call.attach(plan(round, pending.tuple, positions, routes, asked));
                calls.add(pending.call);
            } catch (NonRetryableException e) {
                pending.refuse(e);
            }
        }
        read(round, asked, routes);
        reruns.load(round, calls);
        Appending appending = new Appending();
        int duplicates = 0;
        for (Pending pending : pendings) {
            try {
                if (!pending.isSettled()) {
                    boolean fresh = appending.add(StateCall.of(pending.call), pending.tuple, pending.record);
                    duplicates += fresh || pending.appended ? 0 : 1;
                }
            } catch (NonRetryableException e) {
                pending.refuse(e);
            }
        }
        appending.write();
        outbox.announce();
        outbox.totals().duplicates().add(duplicates);
        pendings.forEach(Pending::settle);
    }

    /** Comes before a handler whose transaction {@link #appendInTransaction} may join, and says whether it can. */
    public boolean joinsTransaction() {
        return storage.store().isInTransaction();
    }

    /**
     * Appends tuples that are about to be sent to the sink, in this thread's transaction. When they arrive, their marks
     * are found. It does not wait for room, since they do.
     *
     * @throws Ledger.Conflict if another writer has marked one, and the transaction must be rolled back
     */
    public void appendInTransaction(List<Delivery> tuples, Function<Delivery, OutboundRecord> encoder) {
        EarlierRoutes routes = walks.routes();
        Round round = new Round(tuples.size(), storage.store(), false);
        PositionParser positions = new PositionParser();
        List<MarkId> asked = new ArrayList<>();
        List<StateCall> attempts = new ArrayList<>();
        tuples.forEach(tuple -> attempts.add(plan(round, tuple, positions, routes, asked)));
        read(round, asked, routes);
        Appending appending = new Appending();
        for (int i = 0; i < tuples.size(); i++) {
            appending.add(attempts.get(i), tuples.get(i), encoder.apply(tuples.get(i)));
        }
        appending.write();
    }

    private StateCall plan(
            Round round, Delivery tuple, PositionParser positions, EarlierRoutes routes, List<MarkId> asked) {
        Identity identity = identities.of(tuple, rules, positions, routes);
        identity.addMarksTo(asked);
        return new StateCall(round, rules, identity, scheme, 0, List.of());
    }

    private void read(Round round, List<MarkId> marks, EarlierRoutes routes) {
        Snapshot stored = storage.store().read(namespace.bolt(), marks, List.of(walks.rowId()));
        walks.check(routes, stored);
        round.begin(stored);
    }

    /** What one transaction writes. */
    private final class Appending {

        private final List<Mark> marks = new ArrayList<>();
        private final List<OutboundRecord> records = new ArrayList<>();

        /** Says whether the tuple is new. */
        boolean add(StateCall attempt, Delivery tuple, OutboundRecord record) {
            Mark first = identities.applied(attempt);
            if (first != null && reruns.current(first, attempt, tuple) != null) {
                return false;
            }
            // A broadcast spout reads all its records at each start.
            long retention = attempt.identity.broadcast() == null ? rules.retention() : Mark.FOR_EVER;
            Mark mark = new Mark(attempt.mark(), attempt.identity.tuple(), null, retention);
            attempt.round.apply(Effect.of(mark));
            marks.add(mark);
            records.add(record);
            return true;
        }

        void write() {
            long now = storage.scheduler().currentTimeMillis();
            Changes changes = new Changes(namespace, now, marks, List.of(), List.of(), List.of(), StateRow.NEVER);
            if (!records.isEmpty() && !outbox.append(changes, records)) {
                throw new Ledger.Conflict(
                        "A tuple for '" + outbox.topic() + "' has been appended since it was looked for");
            }
        }
    }

    /** Comes after the topology has drained. Tuples that still wait are abandoned, and their records are read again. */
    @Override
    public void close() {
        storage.scheduler().end(worker);
    }
}
