package dev.kedge.internal.engine;

import dev.kedge.Origin;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The ancestor of tuples that have several anchors, or none. No path names them, so they get a new id. */
final class MultiAnchor implements Ancestor {

    private final List<Envelope> anchors;
    private final List<Envelope> sources;
    private final long madeAt;
    private @Nullable String id;

    private MultiAnchor(List<Envelope> anchors, List<Envelope> sources, long madeAt) {
        this.anchors = anchors;
        this.sources = sources;
        this.madeAt = madeAt;
    }

    /** A stand-in parent for what a tick emits. */
    static Envelope at(long time) {
        return Envelope.root(new MultiAnchor(List.of(), List.of(), time), null, null, Baggage.NONE, MultiAnchor.class);
    }

    /** The only anchor, or else a stand-in for all. */
    static Envelope of(List<Envelope> anchors) {
        return anchors.size() == 1 ? anchors.get(0) : joining(anchors, anchors);
    }

    /**
     * A stand-in parent that belongs to all the anchors' trees, and keeps their key if they agree on one.
     *
     * @param sources the anchors, and those that were named too but have timed out. Their records are still origins,
     *     because a replay of one of them brings the tuple again, and state must know it for a replay
     */
    static Envelope joining(List<Envelope> anchors, List<Envelope> sources) {
        Envelope first = anchors.get(0);
        Set<Tree> trees = new LinkedHashSet<>();
        Object key = first.key;
        Baggage baggage = first.baggage;
        long replay = baggage.replay();
        for (Envelope anchor : anchors) {
            trees.addAll(anchor.trees());
            key = Objects.equals(key, anchor.key) ? key : null;
            baggage = baggage.joining(anchor.baggage);
            // A record that is new must reach every branch.
            replay = anchor.baggage.replay() == replay ? replay : BranchReplay.NO_ID;
        }
        Object tracked = trees.isEmpty() ? null : trees.toArray(Tree[]::new);
        return Envelope.root(
                new MultiAnchor(anchors, sources, Feed.NO_TIME),
                tracked,
                key,
                baggage.inReplay(replay),
                MultiAnchor.class);
    }

    /** A stand-in for one tuple, under another id, and with another time unless that is {@link Feed#NO_TIME}. */
    static Envelope named(String id, Envelope anchor, long time) {
        MultiAnchor multiAnchor = new MultiAnchor(List.of(anchor), List.of(anchor), time);
        multiAnchor.id = id;
        return Envelope.root(multiAnchor, anchor.tracked, anchor.key, anchor.baggage, anchor.value);
    }

    List<Envelope> anchors() {
        return anchors;
    }

    @Override
    public synchronized String id() {
        if (id == null) {
            id = TupleIds.UNSTABLE + UUID.randomUUID();
        }
        return id;
    }

    @Override
    public long eventTime() {
        return madeAt == Feed.NO_TIME
                ? anchors.stream().mapToLong(Envelope::eventTime).reduce(madeAt, Math::max)
                : madeAt;
    }

    @Override
    public List<Origin> origins() {
        return sources.stream()
                .flatMap(source -> source.origins().stream())
                .distinct()
                .toList();
    }
}
