package dev.kedge.internal.engine;

import dev.kedge.CustomGrouping;
import dev.kedge.Grouping;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.EventTimes;
import dev.kedge.internal.graph.Fields;
import dev.kedge.internal.graph.Stream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Everything that leaves a task: it routes emissions, keeps the trees' XORs right, and buffers tuples and completed
 * trees until they are flushed.
 *
 * <p>Thread-safe. The task's thread takes the lock once per call; so do threads that ack or emit for a manual bolt, and
 * the watchdog. Outside a pass nothing else would flush, so what such a thread does is flushed at once.
 */
final class Router {
    /** The most tuples that a task's emits may be ahead of their receivers. */
    static final int MOST_BUFFERED = 10_000;

    private final SpinLock lock = new SpinLock();
    private final TaskEnvironment task;
    private final TaskStats stats;
    private final Pass pass;
    private final @Nullable Tap tap;
    private final Runnable wakeTask;
    private final Runnable waitForRoom;
    private final SplittableRandom random;
    private final Stream[] streams;

    /** By stream, for a spout that names one. */
    private final Fields.@Nullable Field[] timeFields;

    private final List<SendBuffer<Envelope>> buffers = new ArrayList<>();
    private final List<SendBuffer<?>> unflushed = new ArrayList<>();
    private final Map<Tree.Owner, SendBuffer<Tree>> completions = new HashMap<>();
    private Partitioner[][] byStream = {};
    private Tree.@Nullable Owner lastOwner;
    private @Nullable SendBuffer<Tree> lastCompletions;

    /** How many tuples are waiting here, whether or not their mailboxes have room. */
    private int buffered;

    /** Renewed by each flush: the tasks' old objects share lines of the collector's card table, and young ones do not. */
    private Staging staging = new Staging();

    private volatile int backlog;

    Router(TaskEnvironment task, Pass pass, @Nullable Tap tap, Runnable wakeTask, Runnable waitForRoom) {
        this.task = task;
        this.stats = task.stats();
        this.pass = pass;
        this.tap = tap;
        this.wakeTask = wakeTask;
        this.waitForRoom = waitForRoom;
        this.random = task.scheduler().newRandom();
        this.streams = task.definition().streams().toArray(Stream[]::new);
        this.timeFields = Arrays.stream(streams)
                .map(stream -> Route.fieldOf(stream, task.definition().timeField()))
                .toArray(Fields.Field[]::new);
    }

    /** Before the task starts. */
    void connect(Function<String, List<Mailbox<Envelope>>> mailboxes, Function<Edge, CustomGrouping> groupings) {
        // Edges between the same two tasks share a buffer, which keeps their tuples in order.
        Map<String, List<SendBuffer<Envelope>>> byTarget = new LinkedHashMap<>();
        Function<String, List<SendBuffer<Envelope>>> open =
                target -> mailboxes.apply(target).stream().map(this::bufferTo).toList();
        byStream = Arrays.stream(streams)
                .map(stream -> task.topology().outputsOf(task.component()).stream()
                        .filter(edge -> edge.stream().equals(stream.name()))
                        .map(edge -> new Partitioner(
                                task.topology(),
                                edge,
                                task.task(),
                                task.run().replay().generations().getOrDefault(task.component(), ""),
                                byTarget.computeIfAbsent(edge.target(), open),
                                edge.grouping() == Grouping.CUSTOM ? groupings.apply(edge) : null))
                        .toArray(Partitioner[]::new))
                .toArray(Partitioner[][]::new);
        byTarget.values().forEach(buffers::addAll);
    }

    private <T> SendBuffer<T> bufferTo(Mailbox<T> mailbox) {
        return new SendBuffer<>(mailbox, wakeTask, unflushed);
    }

    Stream stream(int position) {
        return streams[position];
    }

    int streamCount() {
        return streams.length;
    }

    /** Refuses a value that does not belong on the stream, as it is emitted. */
    void check(int stream, Object value) {
        streams[stream].check(value);
        if (tap != null) {
            tap.emitted(task.definition(), streams[stream], value);
        }
    }

    /** Sends a new tree's only emission. For the task's thread. */
    void sendRoot(Tree tree, Emission emission) {
        lock.lock();
        try {
            stage(emission);
            count(emission);
            long rootId = newEdgeId();
            tree.begin(rootId);
            dispatch(tree, rootId);
        } finally {
            lock.unlock();
        }
    }

    /** Sends the first emissions of the array and acks the input, or throws and does neither. For the task's thread. */
    void sendAndAck(Emission[] emissions, int count, Envelope input) {
        lock.lock();
        try {
            stage(emissions, count);
            dispatch(input.tracked, input.edgeId());
            if (buffered >= MOST_BUFFERED) {
                pass.cutShort();
            }
        } finally {
            lock.unlock();
        }
    }

    /** Sends all of these emissions, or throws and sends none. Their anchors must stay unacked until it returns. */
    void send(Emission[] emissions, int count) {
        lock.lock();
        try {
            stage(emissions, count);
            dispatch(null, 0);
            if (!pass.isOnThisThread() || buffered >= MOST_BUFFERED) {
                flushBuffers();
            }
        } finally {
            lock.unlock();
        }
    }

    /** @param tracked as {@link Envelope#tracked} */
    void ack(@Nullable Object tracked, long edgeId) {
        lock.lock();
        try {
            xorOut(tracked, edgeId);
            if (!pass.isOnThisThread()) {
                flushBuffers();
            }
        } finally {
            lock.unlock();
        }
    }

    private void stage(Emission[] emissions, int count) {
        for (int i = 0; i < count; i++) {
            stage(emissions[i]);
        }
        for (int i = 0; i < count; i++) {
            count(emissions[i]);
        }
    }

    private void stage(Emission emission) {
        try {
            Fields.Field timeField = timeFields[emission.stream()];
            if (timeField != null) {
                noteTime(emission, timeField);
            }
            for (Partitioner partitioner : byStream[emission.stream()]) {
                if (emission.replay() == BranchReplay.NO_ID
                        || !task.run().replay().skips(emission.replay(), partitioner.edge())) {
                    partitioner.route(emission, staging);
                }
            }
        } catch (Throwable e) {
            staging = new Staging();
            throw e;
        }
    }

    /** A tuple whose event time is null moves no time. It fails only where a time is asked of it. */
    private static void noteTime(Emission emission, Fields.Field field) {
        Object time = field.read(emission.value());
        Tree tree = emission.tree();
        if (time != null && tree != null) {
            tree.noteTime(EventTimes.toMillis(field, time));
        }
    }

    private void count(Emission emission) {
        stats.countEmit(emission.stream());
        if (tap != null) {
            tap.sent(task.definition(), streams[emission.stream()], emission.value());
        }
    }

    /** Gives the staged envelopes their ids and sends them. The last child of the acked tuple takes over its share. */
    private void dispatch(@Nullable Object ackedTrees, long ackedId) {
        Envelope lastChild = null;
        long share = ackedId;
        for (int i = 0; i < staging.size; i++) {
            Envelope child = staging.get(i);
            if (child.tracked == null) {
                continue;
            }
            if (child.tracked == ackedTrees) {
                if (lastChild != null) {
                    lastChild.assignEdgeId(newEdgeId());
                    share ^= lastChild.edgeId();
                }
                lastChild = child;
            } else {
                child.assignEdgeId(newEdgeId());
                child.trees().forEach(tree -> tree.add(child.edgeId()));
            }
        }
        if (lastChild == null) {
            xorOut(ackedTrees, share);
        } else {
            lastChild.assignEdgeId(share);
        }
        buffered += staging.size;
        staging.send();
    }

    private long newEdgeId() {
        long id = random.nextLong();
        return id == 0 ? 1 : id;
    }

    private void xorOut(@Nullable Object tracked, long edgeId) {
        if (tracked instanceof Tree tree) {
            if (tree.ack(edgeId)) {
                completionsOf(tree.owner).add(tree);
            }
        } else if (tracked != null) {
            for (Tree tree : (Tree[]) tracked) {
                xorOut(tree, edgeId);
            }
        }
    }

    private SendBuffer<Tree> completionsOf(Tree.Owner owner) {
        SendBuffer<Tree> buffer = lastCompletions;
        if (buffer == null || owner != lastOwner) {
            buffer = completions.computeIfAbsent(owner, each -> bufferTo(each.completed()));
            lastCompletions = buffer;
            lastOwner = owner;
        }
        return buffer;
    }

    void flush() {
        lock.lock();
        try {
            flushBuffers();
        } finally {
            lock.unlock();
        }
    }

    /** Does nothing if the lock is taken, since its holder may be stuck in a grouping. */
    void tryFlush() {
        if (lock.tryLock()) {
            try {
                flushBuffers();
            } finally {
                lock.unlock();
            }
        }
    }

    private void flushBuffers() {
        if (unflushed.isEmpty()) {
            return;
        }
        staging = new Staging();
        int left = 0;
        int kept = 0;
        for (int i = 0; i < unflushed.size(); i++) {
            SendBuffer<?> buffer = unflushed.get(i);
            int remaining = buffer.flush();
            if (remaining > 0) {
                left += remaining;
                unflushed.set(kept++, buffer);
            }
        }
        while (unflushed.size() > kept) {
            unflushed.remove(unflushed.size() - 1);
        }
        buffered = left;
        if (backlog != left) {
            backlog = left;
            if (left == 0) {
                wakeTask.run();
            }
        }
    }

    /** How many tuples the last flush found no room for. */
    int backlog() {
        return backlog;
    }

    /** Holds up a call that emits faster than its receivers take. The caller must hold no lock. */
    void awaitRoom() {
        while (backlog >= MOST_BUFFERED && task.scheduler().isThreaded()) {
            if (task.run().isStopped()) {
                throw new CancellationException("The topology has stopped");
            }
            waitForRoom.run();
            flush();
        }
    }

    /** Lets go of buffered tuples whose trees have ended. */
    void sweep() {
        lock.lock();
        try {
            buffers.forEach(buffer -> buffer.sweep(envelope -> !envelope.isLive()));
            if (!pass.isOnThisThread()) {
                flushBuffers();
            }
        } finally {
            lock.unlock();
        }
    }

    /** Envelopes that are routed but not yet sent, so that a call's emits leave all together or not at all. */
    private static final class Staging implements BiConsumer<Envelope, SendBuffer<Envelope>> {
        private @Nullable Envelope[] envelopes = new Envelope[2];
        private @Nullable Object[] buffers = new Object[2];
        private int size;

        @Override
        public void accept(Envelope envelope, SendBuffer<Envelope> buffer) {
            if (size == envelopes.length) {
                envelopes = Arrays.copyOf(envelopes, size * 2);
                buffers = Arrays.copyOf(buffers, size * 2);
            }
            envelopes[size] = envelope;
            buffers[size++] = buffer;
        }

        Envelope get(int index) {
            return Objects.requireNonNull(envelopes[index]);
        }

        @SuppressWarnings("unchecked") // Only accept puts.
        void send() {
            for (int i = 0; i < size; i++) {
                ((SendBuffer<Envelope>) Objects.requireNonNull(buffers[i])).add(get(i));
                envelopes[i] = null;
            }
            size = 0;
        }
    }
}
