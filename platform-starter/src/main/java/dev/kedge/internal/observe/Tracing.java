package dev.kedge.internal.observe;

import dev.kedge.Origin;
import dev.kedge.internal.engine.Baggage;
import dev.kedge.internal.engine.Call;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.engine.Handler;
import dev.kedge.internal.engine.Step;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.spi.TraceHeaders;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.Kind;
import io.micrometer.observation.transport.ReceiverContext;
import io.micrometer.observation.transport.SenderContext;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Makes an observation of each attempt at each tuple, as a child of the one in which the tuple was emitted. */
final class Tracing {

    private static final String READ = "kedge.read";
    private static final String PROCESS = "kedge.process";
    private static final String SEND = "kedge.send";

    private final ObservationRegistry registry;

    /** A sink's observation, which a tracer fills with the headers for the record that is being sent. */
    private static final class Sending extends SenderContext<Map<String, String>> {

        private final Map<String, String> headers = new LinkedHashMap<>();

        Sending() {
            super(
                    (carrier, name, value) -> {
                        if (carrier != null) {
                            carrier.put(name, value);
                        }
                    },
                    Kind.PRODUCER);
            setCarrier(headers);
        }
    }

    /** What tuples carry. Without a tracer, the headers that their record came with pass through. */
    private record Trace(ObservationRegistry registry, Observation parent, Map<String, String> incoming)
            implements TraceHeaders {

        @Override
        public Map<String, String> traceHeaders() {
            Observation current = registry.getCurrentObservation();
            return current != null && current.getContext() instanceof Sending sending && !sending.headers.isEmpty()
                    ? sending.headers
                    : incoming;
        }
    }

    Tracing(ObservationRegistry registry) {
        this.registry = registry;
    }

    /** The trace of a message that no reader handles: it starts at a moment's observation. */
    Object root(Origin record) {
        Observation read = named(READ, new Observation.Context(), record.spout())
                .highCardinalityKeyValue("kedge.origin", Labels.of(record))
                .start();
        read.stop();
        return new Trace(registry, read, Map.of());
    }

    /** @param timeout after which a stage that has not completed is given up */
    Step traced(Handler handler, Duration timeout) {
        // These emit for several inputs, so their emits keep to their own anchors' traces.
        boolean handsDown = handler.batching() == null && handler.mode() != Handler.Mode.MANUAL;
        return call -> {
            List<Trace> attempts =
                    call.inputs().stream().map(tuple -> start(tuple, handler)).toList();
            if (handsDown) {
                call.carry(new Baggage(Map.of(), attempts.get(0)));
            }
            CompletableFuture<@Nullable Throwable> ended = new CompletableFuture<>();
            stopWhen(
                    handler.mode() == Handler.Mode.STAGE
                            ? ended.orTimeout(timeout.toNanos(), TimeUnit.NANOSECONDS)
                            : ended,
                    attempts);
            return AttemptListener.run(
                    each -> inScope(attempts.get(0).parent(), handler.step(), each), call, ended::complete);
        };
    }

    private static @Nullable CompletionStage<?> inScope(Observation observation, Step step, Call call)
            throws Throwable {
        try (Observation.Scope ignored = observation.openScope()) {
            return step.run(call);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Nothing waits for an observation.
    private static void stopWhen(CompletableFuture<@Nullable Throwable> ended, List<Trace> attempts) {
        ended.whenComplete((thrown, timedOut) -> {
            Throwable failure = thrown == null ? timedOut : thrown;
            for (Trace attempt : attempts) {
                if (failure != null) {
                    attempt.parent().error(failure);
                }
                attempt.parent().stop();
            }
        });
    }

    private Trace start(Delivery tuple, Handler handler) {
        Edge edge = tuple.edge();
        Map<String, String> incoming = Map.of();
        Observation observation;
        if (edge == null) {
            incoming = tuple.payload() instanceof TraceHeaders record ? record.traceHeaders() : incoming;
            observation = named(READ, receiving(incoming), tuple.component());
        } else {
            observation = (handler.mode() == Handler.Mode.SINK
                            ? named(SEND, new Sending(), tuple.component())
                            : named(PROCESS, new Observation.Context(), tuple.component()))
                    .lowCardinalityKeyValue("source", edge.declared().source())
                    .lowCardinalityKeyValue("stream", edge.declared().stream());
            if (tuple.baggage().trace() instanceof Trace trace) {
                observation.parentObservation(trace.parent());
                incoming = trace.incoming();
            }
        }
        observation
                .highCardinalityKeyValue("kedge.origin", Labels.of(tuple.origins()))
                .highCardinalityKeyValue("kedge.tuple", tuple.id())
                .highCardinalityKeyValue("kedge.task", String.valueOf(tuple.targetTask()))
                .highCardinalityKeyValue("kedge.attempt", String.valueOf(tuple.attempt()));
        return new Trace(registry, observation.start(), incoming);
    }

    private static Observation.Context receiving(Map<String, String> headers) {
        Map<String, String> anyCase = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        anyCase.putAll(headers);
        ReceiverContext<Map<String, String>> context = new ReceiverContext<>(Map::get, Kind.CONSUMER);
        context.setCarrier(anyCase);
        return context;
    }

    private Observation named(String name, Observation.Context context, String component) {
        return Observation.createNotStarted(name, () -> context, registry)
                .contextualName(component + ' ' + name.substring(name.indexOf('.') + 1))
                .lowCardinalityKeyValue("component", component);
    }
}
