package dev.kedge.internal.engine;

import dev.kedge.Origin;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One run of a record through the topology, and its acker.
 *
 * <p>{@code xor} is the XOR of the edge ids of the tree's unacked tuples, so it is zero when none is left. A step that
 * emits does not touch it: the ids of its children are drawn so that together they XOR to the id of its input. Only
 * leaves and emits with explicit anchors do, and a leaf that finds its own id there is the last and need not write.
 * Nothing may be XORed in except on behalf of a tuple that is still unacked.
 *
 * <p>A replay is a new tree, so that late acks of the old one reach nothing. One is made for every record, so it is kept
 * to 64 bytes: all that concerns failure is in {@link Failures}.
 */
final class Tree implements Ancestor {

    private static final VarHandle XOR = xorHandle();

    final Owner owner;
    final Object message;

    /** The root tuple's value, when the feed emitted it without a reader. */
    final @Nullable Object value;

    final long sequence;
    final long firstRead;

    /** The spout's thread owns these two. */
    private int slot;

    private long time;

    @SuppressWarnings("UnusedVariable") // Reached through XOR.
    private long xor;

    private volatile @Nullable Failures failures;

    /** The spout task that opened a tree. Any thread may call it. */
    interface Owner {
        /** Where a tree goes when its XOR has reached zero. */
        Mailbox<Tree> completed();

        /** Gives the record of a tree that has ended a new tree, at the given time. */
        void replay(Tree tree, RetryRules.Tally replays, Failure failure, long due);

        String idOf(Tree tree);

        Origin originOf(Tree tree);

        List<Origin> originsOf(Tree tree);

        int sourceTaskOf(Tree tree);

        long eventTimeOf(Tree tree);
    }

    private record Failures(
            RetryRules.Tally replays,
            @Nullable Failure last,
            @Nullable Failure givenUpFor,
            boolean ended) {
        static final Failures NONE = new Failures(RetryRules.Tally.NONE, null, null, false);
    }

    Tree(Owner owner, Object message, @Nullable Object value, long sequence, long firstRead, long time) {
        this.owner = owner;
        this.message = message;
        this.value = value;
        this.sequence = sequence;
        this.firstRead = firstRead;
        this.time = time;
    }

    /** The tree that replays this one's record. */
    Tree successor(RetryRules.Tally replays, Failure failure) {
        Tree next = new Tree(owner, message, value, sequence, firstRead, time);
        next.failures = new Failures(replays, failure, null, false);
        return next;
    }

    /** Sets the root's id, before any other thread can see the tree. */
    void begin(long edgeId) {
        xor = edgeId;
    }

    void add(long edgeId) {
        XOR.getAndBitwiseXor(this, edgeId);
    }

    /** Returns whether this was the last tuple. */
    boolean ack(long edgeId) {
        return (long) XOR.getVolatile(this) == edgeId || (long) XOR.getAndBitwiseXor(this, edgeId) == edgeId;
    }

    /** False once what its tuples do no longer matters. */
    boolean isLive() {
        Failures now = failures;
        return now == null || !now.ended();
    }

    synchronized void note(Failure failure) {
        Failures was = failures();
        failures = new Failures(was.replays(), failure, was.givenUpFor(), was.ended());
    }

    /** Has the record dead-lettered once its other tuples are done. The first such failure is the one in its letter. */
    synchronized void giveUp(Failure failure) {
        Failures was = failures();
        failures = new Failures(
                was.replays(), failure, Objects.requireNonNullElse(was.givenUpFor(), failure), was.ended());
    }

    /** Returns whether it was live until now. */
    synchronized boolean end() {
        Failures was = failures();
        failures = new Failures(was.replays(), was.last(), was.givenUpFor(), true);
        return !was.ended();
    }

    /** The failures that ended this record's earlier trees. */
    RetryRules.Tally replays() {
        return failures().replays();
    }

    /** The latest failure of any of its tuples. */
    @Nullable
    Failure lastFailure() {
        return failures().last();
    }

    @Nullable
    Failure givenUpFor() {
        return failures().givenUpFor();
    }

    private Failures failures() {
        Failures now = failures;
        return now == null ? Failures.NONE : now;
    }

    /** Its place among the {@link Slots} of its spout's open trees. */
    int slot() {
        return slot;
    }

    void moveTo(int freeSlot) {
        slot = freeSlot;
    }

    /** The newest event time that the spout has emitted for it; for a spout with no time field, when it was admitted. */
    long time() {
        return time;
    }

    void noteTime(long eventTime) {
        time = Math.max(time, eventTime);
    }

    Origin origin() {
        return owner.originOf(this);
    }

    @Override
    public String id() {
        return owner.idOf(this);
    }

    @Override
    public Object message() {
        return message;
    }

    @Override
    public long eventTime() {
        return owner.eventTimeOf(this);
    }

    @Override
    public List<Origin> origins() {
        return owner.originsOf(this);
    }

    private static VarHandle xorHandle() {
        try {
            return MethodHandles.lookup().findVarHandle(Tree.class, "xor", long.class);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Tree.xor", e);
        }
    }
}
