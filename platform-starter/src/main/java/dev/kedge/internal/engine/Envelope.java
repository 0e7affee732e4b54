package dev.kedge.internal.engine;

import dev.kedge.Origin;
import dev.kedge.internal.graph.EventTimes;
import dev.kedge.internal.graph.Fields;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A tuple on its way to one task. One is made for every edge that a value travels, so it is kept to 48 bytes: what is
 * the same for all the tuples of a sender and edge is in the {@link Route}. It does not change once it is queued.
 */
sealed class Envelope implements Ancestor {

    final Object value;

    /** Canonical; null when the tuple has no key. */
    final @Nullable Object key;

    /** Null when nothing tracks it, a {@link Tree}, or an array of distinct trees. */
    final @Nullable Object tracked;

    /** Null for a message that a spout has yet to read, and for a stand-in parent. */
    final @Nullable Route route;

    final Ancestor parent;
    final Baggage baggage;

    /** Its place among what the parent's handler emitted on this stream, and for a multicast edge its task. */
    private final int index;

    /** Its share of each tree's XOR. */
    private long edgeId;

    Envelope(
            Object value,
            @Nullable Object key,
            @Nullable Object tracked,
            @Nullable Route route,
            Ancestor parent,
            Baggage baggage,
            int index) {
        this.value = value;
        this.key = key;
        this.tracked = tracked;
        this.route = route;
        this.parent = parent;
        this.baggage = baggage;
        this.index = index;
    }

    static Envelope root(
            Ancestor parent, @Nullable Object tracked, @Nullable Object key, Baggage baggage, Object value) {
        return new Envelope(value, key, tracked, null, parent, baggage, 0);
    }

    /** Before it is queued. */
    void assignEdgeId(long id) {
        edgeId = id;
    }

    long edgeId() {
        return edgeId;
    }

    List<Tree> trees() {
        if (tracked instanceof Tree tree) {
            return List.of(tree);
        }
        return tracked == null ? List.of() : Arrays.asList((Tree[]) tracked);
    }

    /** False when every tree that it belongs to has ended. */
    boolean isLive() {
        if (tracked instanceof Tree tree) {
            return tree.isLive();
        }
        return tracked == null || Arrays.stream((Tree[]) tracked).anyMatch(Tree::isLive);
    }

    @Override
    public String id() {
        return route == null ? parent.id() : route.idOf(parent.id(), index);
    }

    @Override
    public @Nullable Object message() {
        return parent.message();
    }

    @Override
    public String steps() {
        return route == null ? parent.steps() : route.idOf(parent.steps(), index);
    }

    /** Reads what a call will need first, to bring it into the processor's cache. The result means nothing. */
    int preload() {
        return (isLive() ? 1 : 0) + (value instanceof String ? 1 : 0);
    }

    /** A copy that a custom grouping sent to one of the tasks that it chose. */
    static final class Copy extends Envelope {
        private final int position;

        Copy(Envelope tuple, int position) {
            super(tuple.value, tuple.key, tuple.tracked, tuple.route, tuple.parent, tuple.baggage, tuple.index);
            this.position = position;
        }

        @Override
        public String id() {
            return TupleIds.withPosition(super.id(), position);
        }

        @Override
        public String steps() {
            return TupleIds.withPosition(super.steps(), position);
        }
    }

    @Override
    public long eventTime() {
        Fields.Field time = route == null ? null : route.timeField;
        return time == null ? parent.eventTime() : EventTimes.toMillis(time, time.read(value));
    }

    @Override
    public List<Origin> origins() {
        return parent.origins();
    }
}
