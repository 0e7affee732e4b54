package dev.kedge.test;

import dev.kedge.internal.assembly.Assembly;
import dev.kedge.internal.binding.Publication;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Problems;
import dev.kedge.internal.graph.Stream;
import dev.kedge.internal.scheduler.VirtualScheduler;
import dev.kedge.internal.state.StateBrowser;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Runs the engine on the test's thread, for as long as it has work. */
final class VirtualTopology implements TestTopology {

    private final Assembly assembly;
    private final VirtualScheduler scheduler;
    private final MemoryBroker broker;
    private final SentLog log;
    private final Inspector inspector;
    private final StateBrowser state;

    VirtualTopology(
            Assembly assembly,
            VirtualScheduler scheduler,
            MemoryBroker broker,
            SentLog log,
            Inspector inspector,
            StateBrowser state) {
        this.assembly = assembly;
        this.scheduler = scheduler;
        this.broker = broker;
        this.log = log;
        this.inspector = inspector;
        this.state = state;
    }

    @Override
    public void send(String spout, @Nullable Object key, @Nullable Object value) {
        send(spout, key, value, Map.of());
    }

    @Override
    public void send(String spout, @Nullable Object key, @Nullable Object value, Map<String, ?> headers) {
        broker.append(
                assembly.definition()
                        .declarations()
                        .get(assembly.engine().spout(spout).name()),
                key,
                value,
                headers,
                scheduler.currentTimeMillis());
        advance(Duration.ZERO);
    }

    @Override
    public void redeliver() {
        assembly.stop();
        assembly.start();
        // In the order in which they were sent, since one spout's records may depend on another's.
        log.redeliver(() -> advance(Duration.ZERO));
    }

    @Override
    public void advance(Duration time) {
        Assert.isTrue(!time.isNegative(), "The clock cannot go back");
        scheduler.advance(time);
    }

    @Override
    public Instant now() {
        return Instant.ofEpochMilli(scheduler.currentTimeMillis());
    }

    @Override
    public <T> List<T> emitted(String component, String stream, Class<T> type) {
        Component emitter = assembly.engine().topology().component(component);
        Assert.isTrue(
                emitter.stream(stream).isPresent(),
                () -> "'%s' has no stream '%s'.%s"
                        .formatted(
                                component,
                                stream,
                                Problems.suggest(
                                        stream,
                                        emitter.streams().stream()
                                                .map(Stream::name)
                                                .toList())));
        return inspector.sent(component, stream).stream().map(type::cast).toList();
    }

    @Override
    public List<PublishedRecord> published(String topic) {
        List<String> topics = assembly.definition().declarations().publications().stream()
                .map(Publication::topic)
                .toList();
        Assert.isTrue(
                topics.contains(topic),
                () -> "Nothing publishes to '" + topic + "'." + Problems.suggest(topic, topics));
        return broker.published(topic);
    }

    @Override
    public List<DeadLetter> deadLetters() {
        return broker.deadLetters();
    }

    @Override
    public <K, V> Map<K, V> stateMap(String bolt, @Nullable Object key, Class<K> keys, Class<V> values) {
        Map<K, V> copy = new LinkedHashMap<>();
        state.mapOf(bolt, key).forEach((each, value) -> copy.put(keys.cast(each), values.cast(value)));
        return copy;
    }

    @Override
    public long pending() {
        return assembly.engine().pending();
    }
}
