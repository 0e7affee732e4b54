package dev.kedge.internal.observe;

import dev.kedge.internal.engine.Handler;
import dev.kedge.internal.engine.Step;
import dev.kedge.internal.engine.TaskFactory;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.scheduler.Scheduler;
import java.time.Duration;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** Puts a {@link WatchedStep} before each handler of one run, and runs the observer's chores until it is closed. */
public final class StepWatchers implements AutoCloseable {

    private final TopologyObserver observer;
    private final TaskFactory parts;
    private final List<CallSampler> paces = new CopyOnWriteArrayList<>();
    private final Scheduler.Worker worker;

    public StepWatchers(TopologyObserver observer, TaskFactory parts) {
        this.observer = observer;
        this.parts = parts;
        this.worker = observer.around.scheduler().worker("kedge-observer", () -> {
            paces.forEach(CallSampler::prompt);
            observer.runJobs();
            return TopologyObserver.PERIOD.toNanos();
        });
        worker.start();
    }

    public TaskFactory.OfSpout<?> spout(Component spout, int task) {
        return watched(parts.spout(spout, task), spout, task);
    }

    private <M> TaskFactory.OfSpout<M> watched(TaskFactory.OfSpout<M> plain, Component spout, int task) {
        Handler reader = plain.reader();
        return reader == null
                ? plain
                : new TaskFactory.OfSpout<>(plain.feed(), watched(reader, spout, task), plain.retry());
    }

    public TaskFactory.OfBolt bolt(Component bolt, int task) {
        TaskFactory.OfBolt plain = parts.bolt(bolt, task);
        // Edges that share a handler must still do so, or they would not share its batches.
        IdentityHashMap<Handler, Handler> wrapped = new IdentityHashMap<>();
        Map<Edge, Handler> handlers = new HashMap<>(plain.handlers());
        handlers.replaceAll((edge, handler) -> wrapped.computeIfAbsent(handler, each -> watched(each, bolt, task)));
        return new TaskFactory.OfBolt(
                handlers,
                plain.tickers().stream()
                        .map(tick ->
                                new TaskFactory.Ticker(tick.name(), tick.period(), inContext(tick.step(), bolt, task)))
                        .toList());
    }

    private Handler watched(Handler handler, Component component, int task) {
        CallSampler pace = new CallSampler(component.parallelism());
        paces.add(pace);
        Handler logged = handler.with(inContext(TupleLog.logged(handler.step()), component, task));
        Tracing tracing = observer.tracing;
        Duration timeout = parts.limits(component).messageTimeout();
        Step closely = tracing == null ? logged.step() : tracing.traced(logged, timeout);
        return handler.with(new WatchedStep(handler, closely, pace, observer));
    }

    private Step inContext(Step step, Component component, int task) {
        return observer.options.mdc() == ObserveOptions.Mdc.NEVER
                ? step
                : TupleLog.inContext(step, component.name(), task);
    }

    @Override
    public void close() {
        worker.stop();
        observer.around.scheduler().await(worker::hasEnded, TopologyObserver.PERIOD);
        observer.runJobs();
    }
}
