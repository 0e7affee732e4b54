package dev.kedge.internal.observe;

import dev.kedge.Origin;
import dev.kedge.internal.engine.Ancestry;
import dev.kedge.internal.engine.Call;
import dev.kedge.internal.engine.Delivery;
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
        int parent;
        long readyAt;
        long startedAt;
        long endedAt = Scheduler.NEVER;

        @Nullable
        String error;

        Visit(Delivery delivery, @Nullable String key) {
            this.tuple = delivery.id();
            this.component = delivery.component();
            this.task = delivery.targetTask();
            this.attempt = delivery.attempt();
            this.stream = delivery.edge() == null ? null : delivery.sourceStream();
            this.key = delivery.edge() == null ? null : key;
        }
    }

    SampledTree(Lineage lineage, Scheduler scheduler, Origin origin) {
        this.lineage = lineage;
        this.scheduler = scheduler;
        this.origin = origin;
        this.readAt = scheduler.nanoTime();
    }

    /** Notes the start of a call in the trees of its sampled inputs, and returns what notes its end. */
    static Consumer<@Nullable Throwable> enter(Call call) {
        List<Consumer<@Nullable Throwable>> exits = new ArrayList<>();
        for (Delivery input : call.inputs()) {
            if (input.baggage().probe() instanceof SampledTree tree && !tree.closed) {
                exits.add(tree.enter(input));
            }
        }
        return failure -> exits.forEach(exit -> exit.accept(failure));
    }

    private Consumer<@Nullable Throwable> enter(Delivery input) {
        Visit visit = new Visit(input, lineage.keyOf(input));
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
            int retried = last(each -> each.component.equals(visit.component) && each.tuple.equals(visit.tuple));
            int after = Math.max(visit.parent, retried);
            // A step that is still running has sent the tuple ahead.
            visit.readyAt = after < 0 ? readAt : Math.min(visit.startedAt, visits.get(after).endedAt);
            visits.add(visit);
        }
        return failure -> exit(visit, failure);
    }

    private synchronized void exit(Visit visit, @Nullable Throwable failure) {
        visit.endedAt = scheduler.nanoTime();
        visit.error = failure == null ? null : failure.getClass().getName();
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
        lineage.add(new LineageReport.Tree(
                Instant.ofEpochMilli(scheduler.currentTimeMillis()).toString(),
                origin,
                Labels.of(outcome),
                Labels.millis((double) (scheduler.nanoTime() - readAt)),
                truncated,
                visits.stream().map(this::describe).toList()));
    }

    private LineageReport.Attempt describe(Visit visit) {
        return new LineageReport.Attempt(
                visit.tuple,
                visit.parent < 0 ? null : visit.parent,
                visit.component,
                visit.task,
                visit.stream,
                visit.key,
                visit.attempt,
                Labels.millis((double) (visit.startedAt - readAt)),
                Labels.millis((double) (visit.startedAt - visit.readyAt)),
                visit.endedAt == Scheduler.NEVER ? null : Labels.millis((double) (visit.endedAt - visit.startedAt)),
                visit.error);
    }
}
