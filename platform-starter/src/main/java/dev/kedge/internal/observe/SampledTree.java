package dev.kedge.internal.observe;

import dev.kedge.Origin;
import dev.kedge.internal.engine.Ancestry;
import dev.kedge.internal.engine.Call;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.engine.Handler;
import dev.kedge.internal.engine.Probe;
import dev.kedge.internal.engine.TaskStats;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.scheduler.Scheduler;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Notes when each step of one record's tree ran, and hands the tree to the lineage when it ends. Thread-safe. */
final class SampledTree implements Probe {

    private static final int MOST_STEPS = 100;

    private final Lineage lineage;
    private final Scheduler scheduler;
    private final Origin origin;
    private final long readAt;
    private final List<Visit> visits = new ArrayList<>();

    /** Read without the lock, so that a tree with a wide fan-out costs little once it is full. */
    private volatile boolean closed;

    private boolean truncated;

    private static final class Visit {
        final String tuple;
        final String component;
        final int task;
        final int attempt;
        final @Nullable String stream;
        final @Nullable String key;
        final boolean commits;
        final boolean manual;
        int parent;

        /** The later of its parent and its previous attempt, or -1. */
        int after;

        boolean retried;
        long startedAt;
        long endedAt = Scheduler.NEVER;
        long settledAt = Scheduler.NEVER;

        @Nullable
        String error;

        Visit(Delivery delivery, Handler handler, @Nullable String key) {
            this.tuple = delivery.id();
            this.component = delivery.component();
            this.task = delivery.targetTask();
            this.attempt = delivery.attempt();
            this.stream = delivery.edge() == null ? null : delivery.sourceStream();
            this.key = delivery.edge() == null ? null : key;
            this.commits = handler.ledger() != null;
            this.manual = handler.mode() == Handler.Mode.MANUAL;
        }

        boolean isOf(Delivery delivery) {
            return component.equals(delivery.component()) && tuple.equals(delivery.id());
        }

        /** The tree may have ended a moment before the ack was noted. An attempt that met a conflict is never settled. */
        long finishedAt(long treeEnd) {
            boolean lingers = (commits || manual) && error == null && !(retried && settledAt == Scheduler.NEVER);
            return lingers ? Math.max(endedAt, Math.min(settledAt, treeEnd)) : endedAt;
        }
    }

    SampledTree(Lineage lineage, Scheduler scheduler, Origin origin) {
        this.lineage = lineage;
        this.scheduler = scheduler;
        this.origin = origin;
        this.readAt = scheduler.nanoTime();
    }

    /** Notes the start of a call in the trees of its sampled inputs, and returns what notes its end. */
    static Consumer<@Nullable Throwable> enter(Call call, Handler handler) {
        List<Consumer<@Nullable Throwable>> exits = new ArrayList<>();
        for (Delivery input : call.inputs()) {
            if (input.baggage().probe() instanceof SampledTree tree && !tree.closed) {
                exits.add(tree.enter(input, handler));
            }
        }
        return failure -> exits.forEach(exit -> exit.accept(failure));
    }

    private Consumer<@Nullable Throwable> enter(Delivery input, Handler handler) {
        Visit visit = new Visit(input, handler, lineage.keyOf(input));
        List<String> parents = Ancestry.parentsOf(input);
        Edge edge = input.edge();
        synchronized (this) {
            if (visits.size() == MOST_STEPS) {
                truncated = true;
                closed = true;
                return failure -> {};
            }
            visit.startedAt = scheduler.nanoTime();
            visit.parent = edge == null
                    ? -1
                    : last(each -> each.component.equals(edge.source()) && parents.contains(each.tuple));
            int previous = last(each -> each.isOf(input));
            if (previous >= 0) {
                visits.get(previous).retried = true;
            }
            visit.after = Math.max(visit.parent, previous);
            visits.add(visit);
        }
        return failure -> exit(visit, failure);
    }

    private synchronized void exit(Visit visit, @Nullable Throwable failure) {
        visit.endedAt = scheduler.nanoTime();
        visit.error = failure == null ? null : failure.getClass().getName();
    }

    /** Notes that a tuple was acked or has failed, which ends its commit or its wait for a manual ack. */
    static void settled(Delivery tuple) {
        if (tuple.baggage().probe() instanceof SampledTree tree && !tree.closed) {
            tree.settle(tuple);
        }
    }

    private synchronized void settle(Delivery tuple) {
        int latest = last(each -> each.isOf(tuple));
        if (latest >= 0) {
            visits.get(latest).settledAt = Math.min(visits.get(latest).settledAt, scheduler.nanoTime());
        }
    }

    private int last(Predicate<Visit> which) {
        int index = visits.size() - 1;
        while (index >= 0 && !which.test(visits.get(index))) {
            index--;
        }
        return index;
    }

    @Override
    public synchronized void ended(TaskStats.Outcome outcome) {
        closed = true;
        long now = scheduler.nanoTime();
        lineage.add(new LineageReport.Tree(
                Instant.ofEpochMilli(scheduler.currentTimeMillis()).toString(),
                origin,
                Labels.of(outcome),
                Labels.millis((double) (now - readAt)),
                truncated,
                visits.stream().map(visit -> describe(visit, now)).toList()));
    }

    private LineageReport.Attempt describe(Visit visit, long treeEnd) {
        // A step that is still running has sent the tuple ahead.
        long readyAt = visit.after < 0 ? readAt : Math.min(visit.startedAt, releasedAt(visit, treeEnd));
        boolean ended = visit.endedAt != Scheduler.NEVER;
        boolean known = !truncated || visit.settledAt != Scheduler.NEVER;
        Double lingered = ended && known && visit.error == null
                ? Labels.millis((double) (visit.finishedAt(treeEnd) - visit.endedAt))
                : null;
        return new LineageReport.Attempt(
                visit.tuple,
                visit.parent < 0 ? null : visit.parent,
                visit.component,
                visit.task,
                visit.stream,
                visit.key,
                visit.attempt,
                Labels.millis((double) (visit.startedAt - readAt)),
                Labels.millis((double) (visit.startedAt - readyAt)),
                ended ? Labels.millis((double) (visit.endedAt - visit.startedAt)) : null,
                visit.commits ? lingered : null,
                visit.manual ? lingered : null,
                visit.error);
    }

    /** A manual bolt's emits do not wait for its ack. */
    private long releasedAt(Visit visit, long treeEnd) {
        Visit earlier = visits.get(visit.after);
        return earlier.manual && visit.after == visit.parent ? earlier.endedAt : earlier.finishedAt(treeEnd);
    }
}
