package dev.kedge.internal.engine;

import org.jspecify.annotations.Nullable;

/** One emitted value, with what it inherits, before it is routed. A call that is reused reuses these too. */
public final class Emission {

    private static final Envelope NO_PARENT = MultiAnchor.at(0);

    private int stream;
    private Object value = NO_PARENT;
    private Ancestor parent = NO_PARENT;

    /** As {@link Envelope#tracked}. */
    private @Nullable Object tracked;

    private @Nullable Object key;
    private Baggage baggage = Baggage.NONE;
    private int index;
    private EmitOptions options = EmitOptions.PLAIN;

    /** @param position its place among what has been emitted for this anchor on this stream */
    void set(Envelope anchor, int position, int onStream, Object emitted, EmitOptions given) {
        parent = anchor;
        tracked = given.anchored() ? anchor.tracked : null;
        key = anchor.key;
        baggage = anchor.baggage;
        index = position;
        stream = onStream;
        value = emitted;
        options = given;
    }

    /** Makes it the only tuple of a new tree, on the first stream. */
    @SuppressWarnings("ReferenceEquality") // It only saves a write.
    void asRootOf(Tree tree, Object emitted, Baggage carried) {
        value = emitted;
        parent = tree;
        tracked = tree;
        if (baggage != carried) {
            baggage = carried;
        }
    }

    void keyBy(@Nullable Object canonicalKey) {
        key = canonicalKey;
    }

    /** Adds what its call carries, and then the emitter's own annotations. */
    void carry(@Nullable Baggage ofCall) {
        baggage = (ofCall == null ? baggage : ofCall.joining(baggage)).with(options.annotations());
    }

    Envelope toEnvelope(Route route, @Nullable Object routedKey, int routedIndex) {
        return new Envelope(value, routedKey, tracked, route, parent, baggage, routedIndex);
    }

    boolean descendsFrom(@Nullable Envelope anchor) {
        return parent == anchor;
    }

    /** Its tree, unless it has none or several. */
    @Nullable
    Tree tree() {
        return tracked instanceof Tree tree ? tree : null;
    }

    @Nullable
    Object key() {
        return key;
    }

    long replay() {
        return baggage.replay();
    }

    int index() {
        return index;
    }

    /** The position of its stream among the component's. */
    public int stream() {
        return stream;
    }

    public String anchorId() {
        return parent.id();
    }

    public long anchorTime() {
        return parent.eventTime();
    }

    public Object value() {
        return value;
    }

    public EmitOptions options() {
        return options;
    }
}
