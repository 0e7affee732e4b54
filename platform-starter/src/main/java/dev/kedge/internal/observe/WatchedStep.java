package dev.kedge.internal.observe;

import dev.kedge.internal.engine.Call;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.engine.Handler;
import dev.kedge.internal.engine.Step;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.scheduler.Scheduler;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Stands before a handler's step. Most calls of a busy handler pass straight through, at the price of one count. The
 * others are attended: sampled, timed for a probe, logged and traced, as far as each is wanted.
 */
final class WatchedStep implements Step {

    private final Handler handler;
    private final Step step;
    private final Step closely;
    private final CallSampler pace;
    private final TopologyObserver observer;
    private final Scheduler scheduler;
    private final boolean always;
    private final ObserveOptions.Mdc mdc;

    /** @param closely the handler's step as it runs when attended */
    WatchedStep(Handler handler, Step closely, CallSampler pace, TopologyObserver observer) {
        this.handler = handler;
        this.step = handler.step();
        this.closely = closely;
        this.pace = pace;
        this.observer = observer;
        this.scheduler = observer.around.scheduler();
        this.mdc = observer.options.mdc();
        this.always = mdc == ObserveOptions.Mdc.ALWAYS || observer.isTracing();
    }

    @Override
    public @Nullable CompletionStage<?> run(Call call) throws Throwable {
        return pace.skips() && !call.isProbed() ? step.run(call) : attend(call);
    }

    private @Nullable CompletionStage<?> attend(Call call) throws Throwable {
        long start = scheduler.nanoTime();
        long weight = pace.attend(start, always || TupleLog.isOn(), mdc == ObserveOptions.Mdc.AUTO);
        if (weight == 0 && !call.isProbed()) {
            return closely.run(call);
        }
        Consumer<@Nullable Throwable> sampled = weight == 0 ? failure -> {} : sample(call.inputs(), weight, start);
        Consumer<@Nullable Throwable> onEnd = sampled.andThen(SampledTree.enter(call, handler));
        return AttemptListener.run(closely, call, onEnd);
    }

    /** One tuple speaks for a batch. A retry adds to its key's time, but is no new tuple. */
    private Consumer<@Nullable Throwable> sample(List<Delivery> inputs, long weight, long start) {
        Delivery tuple = inputs.get(ThreadLocalRandom.current().nextInt(inputs.size()));
        Edge edge = tuple.edge();
        if (edge == null) {
            return failure -> {};
        }
        EdgeSample sample = observer.sampleOf(EdgeStats.Key.of(edge));
        Object key = tuple.canonicalKey();
        if (tuple.attempt() == 1) {
            sample.add(tuple.payload(), key, (double) weight * inputs.size(), start);
        }
        long began = scheduler.nanoTime();
        return failure -> {
            if (key != null) {
                sample.addTime(key, (double) weight * (scheduler.nanoTime() - began));
            }
        };
    }
}
