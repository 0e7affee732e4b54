package dev.kedge.internal.engine;

import dev.kedge.Origin;
import dev.kedge.Tuple;
import dev.kedge.internal.graph.Keys;
import java.lang.invoke.MethodType;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An envelope as the application sees it, with no part in acking. */
class TupleView implements Tuple {

    final Envelope envelope;
    private final int targetTask;

    TupleView(Envelope envelope, int targetTask) {
        this.envelope = envelope;
        this.targetTask = targetTask;
    }

    private Route route() {
        return Objects.requireNonNull(envelope.route, "A record that has not been read came by no edge");
    }

    @Override
    public String id() {
        return TupleIds.visible(envelope.id());
    }

    @Override
    public String sourceComponent() {
        return route().edge.declared().source();
    }

    @Override
    public String sourceStream() {
        return route().edge.declared().stream();
    }

    @Override
    public int sourceTask() {
        return route().edge.relays() != null && envelope.tracked instanceof Tree tree
                ? tree.owner.sourceTaskOf(tree)
                : route().sourceTask;
    }

    @Override
    public int targetTask() {
        return targetTask;
    }

    @Override
    public List<Origin> origins() {
        return envelope.origins();
    }

    @Override
    public @Nullable Object key() {
        return Keys.visible(envelope.key);
    }

    @Override
    public Instant eventTime() {
        return Instant.ofEpochMilli(envelope.eventTime());
    }

    @Override
    public int attempt() {
        int replays = 0;
        for (Tree tree : envelope.trees()) {
            replays = Math.max(replays, tree.replays().failures());
        }
        return 1 + replays;
    }

    @Override
    public List<String> fields() {
        return route().stream.fields().names();
    }

    @Override
    public List<@Nullable Object> values() {
        return route().stream.fields().valuesOf(envelope.value);
    }

    @Override
    @SuppressWarnings("unchecked") // The wrapper of a primitive class has the same type argument.
    public <T> T payload(Class<T> type) {
        return type.isPrimitive()
                ? (T) MethodType.methodType(type).wrap().returnType().cast(envelope.value)
                : type.cast(envelope.value);
    }

    @Override
    public @Nullable Object get(String field) {
        return route().stream.fields().get(field).read(envelope.value);
    }

    @Override
    public String getString(String field) {
        if (get(field) instanceof CharSequence text) {
            return text.toString();
        }
        throw notA("text", field);
    }

    @Override
    public long getLong(String field) {
        if (Keys.canonical(get(field)) instanceof Long number) {
            return number;
        }
        throw notA("a whole number", field);
    }

    private IllegalArgumentException notA(String wanted, String field) {
        Object value = get(field);
        return new IllegalArgumentException("The field '%s' of stream '%s' of '%s' holds %s, not %s"
                .formatted(
                        field,
                        sourceStream(),
                        sourceComponent(),
                        value == null ? "null" : "a " + value.getClass().getName(),
                        wanted));
    }

    @Override
    public Map<String, String> annotations() {
        return envelope.baggage.annotations();
    }

    @Override
    public boolean isLive() {
        return envelope.isLive();
    }

    @Override
    public void ack() {
        throw notDelivered();
    }

    @Override
    public void fail() {
        throw notDelivered();
    }

    @Override
    public void fail(Throwable cause) {
        throw notDelivered();
    }

    @Override
    public void resetTimeout() {
        throw notDelivered();
    }

    private IllegalStateException notDelivered() {
        return new IllegalStateException("The grouping of '" + route().edge.target() + "' may only look at a tuple");
    }

    /** Leaves out the payload and key, which may be private. */
    @Override
    public String toString() {
        return "Tuple[" + id() + "]";
    }
}
