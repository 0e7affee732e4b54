package dev.kedge.test;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import dev.kedge.internal.codec.json.LegibleJson;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.engine.Handler;
import dev.kedge.internal.engine.Tap;
import dev.kedge.internal.engine.TaskFactory;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Stream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.json.JsonMapper;

/** Records what is emitted, and finds the mistakes that would show in production only as a timeout or a race. */
final class Inspector implements Tap {

    /** Reads every field, whatever the class would rather show. */
    private static final JsonMapper FIELDS = JsonMapper.builder()
            .disable(MapperFeature.USE_ANNOTATIONS)
            .addModule(LegibleJson.module())
            .changeDefaultVisibility(visibility -> visibility
                    .withVisibility(PropertyAccessor.ALL, Visibility.NONE)
                    .withFieldVisibility(Visibility.ANY))
            .build();

    private final Map<List<String>, List<Object>> sent = new HashMap<>();
    private final IdentityHashMap<Object, Snapshot> snapshots = new IdentityHashMap<>();
    private final Map<Delivery, String> handedOver = new LinkedHashMap<>();
    private final Set<String> mistakes = new LinkedHashSet<>();

    /** The bolt whose handler is running. */
    private @Nullable String running;

    private record Snapshot(String component, String stream, String content) {}

    @Override
    public void emitted(Component component, Stream stream, Object value) {
        checkUnchanged(value);
        snapshots.putIfAbsent(value, new Snapshot(component.name(), stream.name(), contentOf(value)));
    }

    @Override
    public void sent(Component component, Stream stream, Object value) {
        sent.computeIfAbsent(List.of(component.name(), stream.name()), key -> new ArrayList<>())
                .add(value);
    }

    List<Object> sent(String component, String stream) {
        return sent.getOrDefault(List.of(component, stream), List.of());
    }

    TaskFactory.OfBolt watching(TaskFactory.OfBolt parts) {
        Map<Edge, Handler> watched = new HashMap<>();
        Map<Handler, Handler> wrappers = new HashMap<>();
        parts.handlers()
                .forEach((edge, handler) -> watched.put(edge, wrappers.computeIfAbsent(handler, this::watching)));
        return new TaskFactory.OfBolt(watched, parts.tickers());
    }

    private Handler watching(Handler handler) {
        return handler.with(call -> {
            String bolt = call.component().name();
            for (Delivery input : call.inputs()) {
                checkUnchanged(input.payload());
                if (handler.mode() == Handler.Mode.MANUAL) {
                    handedOver.put(input, bolt);
                }
            }
            running = bolt;
            try {
                return handler.step().run(call);
            } finally {
                call.inputs().forEach(input -> checkUnchanged(input.payload()));
                running = null;
            }
        });
    }

    private void checkUnchanged(Object value) {
        Snapshot snapshot = snapshots.get(value);
        if (snapshot != null && !snapshot.content().equals(contentOf(value))) {
            snapshots.remove(value);
            mistakes.add(
                    "A value that '%s' emitted on stream '%s' was changed afterwards%s. Values pass by reference, so emit a new one."
                            .formatted(
                                    snapshot.component(),
                                    snapshot.stream(),
                                    running == null ? "" : ", by '" + running + "'"));
        }
    }

    /** Empty for a value that cannot be looked into, which therefore never seems to change. */
    private static String contentOf(Object value) {
        try {
            return FIELDS.writeValueAsString(value);
        } catch (JacksonException e) {
            return "";
        }
    }

    void verify() {
        List.copyOf(snapshots.keySet()).forEach(value -> checkUnchanged(value));
        handedOver.forEach((tuple, bolt) -> {
            if (tuple.isLive()) {
                mistakes.add(
                        "'%s' neither acked nor failed a tuple from '%s'. In production it would time out and be replayed."
                                .formatted(bolt, tuple.sourceComponent()));
            }
        });
        if (!mistakes.isEmpty()) {
            throw new AssertionError(String.join("\n", mistakes));
        }
    }
}
