package dev.kedge.internal.engine;

import dev.kedge.internal.graph.Edge;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A task of a bolt or a sink: a mailbox, the dispatcher that empties it, and ticks. */
final class BoltTask extends Task {
    private final Mailbox<Envelope> mailbox;
    private final Supplier<@Nullable Envelope> inbox;

    BoltTask(TaskEnvironment environment, TaskChain chain, Observer observer, TaskFactory.OfBolt parts) {
        super(environment, chain, observer, portsOf(environment, parts));
        this.mailbox = new Mailbox<>(environment.limits().queueSize(), chain::wake);
        this.inbox = mailbox::take;
        post(() -> parts.tickers().forEach(ticker -> schedule(ticker, environment.now())));
    }

    private static List<Port> portsOf(TaskEnvironment environment, TaskFactory.OfBolt parts) {
        List<Edge> edges = environment.topology().inputsOf(environment.component());
        List<Handler> handlers = edges.stream()
                .map(edge -> Objects.requireNonNull(parts.handlers().get(edge), edge::toString))
                .toList();
        return IntStream.range(0, edges.size())
                .mapToObj(index -> new Port(environment, edges.get(index), handlers, index))
                .toList();
    }

    Mailbox<Envelope> mailbox() {
        return mailbox;
    }

    @Override
    int work(int limit, long now) {
        return dispatcher.run(inbox, limit, now);
    }

    /** Ticks keep to their period, and those that were missed are skipped. */
    private void schedule(TaskFactory.Ticker ticker, long last) {
        long period = ticker.period().toNanos();
        long due = last + ((environment.now() - last) / period + 1) * period;
        timers.at(due, () -> {
            // Ticks go on under backpressure, but only until their own emits would have to wait.
            if (router.backlog() < Router.MOST_BUFFERED / 2) {
                tick(ticker);
            }
            schedule(ticker, due);
        });
    }

    private void tick(TaskFactory.Ticker ticker) {
        try {
            ticker.step().run(dispatcher.callWithoutInput());
        } catch (Throwable e) {
            environment
                    .log()
                    .warn(
                            "tick",
                            Failure.unlessOutOfMemory(e),
                            () -> environment + " failed in the tick " + ticker.name());
        }
    }

    @Override
    boolean isEmpty() {
        return queued() == 0;
    }

    @Override
    public int queued() {
        return mailbox.size() + dispatcher.unfinished();
    }

    @Override
    void sweep() {
        mailbox.sweep(envelope -> !envelope.isLive());
        super.sweep();
    }

    @Override
    void forEachTuple(BiConsumer<TupleView, TupleLocation.State> visitor) {
        super.forEachTuple(visitor);
        mailbox.sweep(envelope -> {
            visitor.accept(new TupleView(envelope, environment.task()), TupleLocation.State.QUEUED);
            return false;
        });
    }
}
