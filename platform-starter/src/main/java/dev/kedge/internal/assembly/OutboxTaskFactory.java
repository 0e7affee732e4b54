package dev.kedge.internal.assembly;

import dev.kedge.internal.binding.Declaration;
import dev.kedge.internal.binding.Operation;
import dev.kedge.internal.binding.Publication;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.engine.Handler;
import dev.kedge.internal.engine.SinkPreview;
import dev.kedge.internal.engine.Step;
import dev.kedge.internal.engine.TaskFactory;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.spi.OutboundRecord;
import dev.kedge.internal.state.OutboxAppender;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.function.Function;

/** One run's parts with the sinks that append to outboxes, and the handlers that append in their own transactions. */
final class OutboxTaskFactory extends ForwardingTaskFactory {

    private final TopologyDefinition definition;
    private final OutboxTargets targets;
    private final Map<String, OutboxAppender> appenders;
    private final BiFunction<Declaration, Publication, List<Operation>> joining;

    /** For each edge, whether its tuples have been found to be in the outbox before they reach the sink. */
    private final Map<Edge, AtomicBoolean> appendedEarly = new ConcurrentHashMap<>();

    /**
     * @param appenders by sink
     * @param joining gives a bolt's handlers whose rows commit together with what they emit for a publication
     */
    OutboxTaskFactory(
            TaskFactory earlier,
            TopologyDefinition definition,
            OutboxTargets targets,
            Map<String, OutboxAppender> appenders,
            BiFunction<Declaration, Publication, List<Operation>> joining) {
        super(earlier);
        this.definition = definition;
        this.targets = targets;
        this.appenders = appenders;
        this.joining = joining;
    }

    @Override
    public OfBolt bolt(Component bolt, int task) {
        if (appenders.containsKey(bolt.name())) {
            return sink(bolt, task);
        }
        OfBolt parts = super.bolt(bolt, task);
        for (Publication publication : definition.declarations().publications()) {
            if (publication.edge().source().equals(bolt.name())) {
                parts = appending(parts, publication);
            }
        }
        return parts;
    }

    private OfBolt sink(Component sink, int task) {
        List<Publication> inputs = definition.declarations().publications().stream()
                .filter(publication -> publication.edge().target().equals(sink.name()))
                .toList();
        Map<Edge, Handler> handlers = new HashMap<>(
                inputs.stream().allMatch(Publication::exactlyOnce)
                        ? Map.of()
                        : super.bolt(sink, task).handlers());
        for (Publication publication : inputs) {
            if (publication.exactlyOnce()) {
                Edge edge = publication.edge();
                OutboxAppender appender = appenderOf(publication);
                Function<Delivery, OutboundRecord> encoder = encoderOf(publication);
                AtomicBoolean early = appendedEarly(edge);
                Step step = call -> appender.add(call, encoder.apply(call.input()), early.get());
                handlers.put(edge, Handler.of(step, Handler.Mode.SINK, definition.retry(edge.source())));
            }
        }
        return new OfBolt(handlers, List.of());
    }

    private OfBolt appending(OfBolt plain, Publication publication) {
        Declaration bolt = definition.declarations().get(publication.edge().source());
        List<Operation> methods = joining.apply(bolt, publication);
        IdentityHashMap<Handler, Handler> wrapped = new IdentityHashMap<>();
        Map<Edge, Handler> handlers = new HashMap<>(plain.handlers());
        handlers.replaceAll((edge, handler) ->
                bolt.handlerOf(edge).filter(methods::contains).isPresent()
                        ? wrapped.computeIfAbsent(handler, each -> each.with(appending(each.step(), publication)))
                        : handler);
        return new OfBolt(handlers, plain.tickers());
    }

    private Step appending(Step method, Publication publication) {
        OutboxAppender appender = appenderOf(publication);
        Function<Delivery, OutboundRecord> encoder = encoderOf(publication);
        Function<Delivery, OutboundRecord> shared = tuple -> {
            // A task's calls may run side by side.
            synchronized (encoder) {
                return encoder.apply(tuple);
            }
        };
        return call -> {
            // Asked first: a handler that uses the store's DataSource from another transaction binds it too.
            boolean joined = appender.joinsTransaction();
            CompletionStage<?> none = method.run(call);
            List<Delivery> tuples = joined ? SinkPreview.of(call, publication.edge()) : List.of();
            if (!tuples.isEmpty()) {
                appendedEarly(publication.edge()).set(true);
                appender.appendInTransaction(tuples, shared);
            }
            return none;
        };
    }

    private AtomicBoolean appendedEarly(Edge edge) {
        return appendedEarly.computeIfAbsent(edge, any -> new AtomicBoolean());
    }

    private OutboxAppender appenderOf(Publication publication) {
        return Objects.requireNonNull(appenders.get(publication.edge().target()));
    }

    private Function<Delivery, OutboundRecord> encoderOf(Publication publication) {
        Function<Delivery, OutboundRecord> encoder = targets.outboundOf(publication, definition);
        // Elsewhere no tuple has several anchors, and making its id once more would be wasted.
        boolean merges = StateTaskFactory.upstreamOf(publication.edge().target(), definition.declarations())
                .merges();
        return tuple -> {
            if (merges) {
                PublishedIds.requireStable(tuple, publication);
            }
            return encoder.apply(tuple);
        };
    }
}
