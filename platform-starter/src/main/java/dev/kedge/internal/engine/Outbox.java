package dev.kedge.internal.engine;

import dev.kedge.NonRetryableException;
import dev.kedge.Tuple;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Call} emits. Emits are held here, and the task releases them if the attempt succeeds. The exceptions are
 * sent at once: the emits of a tick or a manual handler, and those anchored to a tuple that is not this call's, since
 * the bolt may ack their anchors at any moment.
 */
final class Outbox {
    private static final Emission[] NONE = {};

    private final Call call;
    private final Delivery.Owner owner;
    private final Router router;
    private final boolean ofSpout;

    /** By stream, how many have been emitted for the call's source. */
    private final int[] emitted;

    /** Those past {@link #size} wait to be used again. */
    private Emission[] held = NONE;

    private int size;

    /** How many emits have left because the outbox was full. */
    private int spilled;

    /** The thread that may emit without a lock, while it is in a step that returns no stage. */
    private @Nullable Thread confinedTo;

    /** Whether any thread may emit, holding this monitor. */
    private boolean shared;

    private @Nullable Object key;
    private @Nullable Baggage baggage;

    Outbox(Call call, Delivery.Owner owner, Router router) {
        this.call = call;
        this.owner = owner;
        this.router = router;
        this.ofSpout = owner.task().definition().isSpout();
        this.emitted = new int[router.streamCount()];
    }

    void reset() {
        key = null;
        baggage = null;
        size = 0;
        spilled = 0;
        restartIndexes();
    }

    void restartIndexes() {
        for (int i = 0; i < emitted.length; i++) {
            emitted[i] = 0;
        }
    }

    void confineTo(@Nullable Thread thread) {
        confinedTo = thread;
    }

    synchronized void share() {
        shared = true;
    }

    synchronized void close() {
        shared = false;
    }

    void keyBy(@Nullable Object canonicalKey) {
        key = canonicalKey;
    }

    boolean isTraced() {
        return baggage != null && baggage.trace() != null;
    }

    void carry(Baggage more) {
        baggage = baggage == null
                ? more
                : new Baggage(
                        baggage.with(more.annotations()).annotations(),
                        more.trace() == null ? baggage.trace() : more.trace(),
                        null,
                        Math.max(baggage.replay(), more.replay()));
    }

    Delivery anchor(Tuple tuple) {
        if (tuple instanceof Delivery delivery && delivery.owner == owner) {
            return delivery;
        }
        throw new IllegalArgumentException(
                "'" + component() + "' can anchor only to tuples that the same task received");
    }

    /** @param anchors null for the call's inputs */
    void emit(int stream, Object value, @Nullable List<Delivery> anchors, EmitOptions options) {
        router.check(stream, value);
        if (call.isTick() || call.handler().mode() == Handler.Mode.MANUAL) {
            sendNow(stream, value, anchors == null ? call.inputs() : anchors, options);
        } else if (anchors != null && !areInputs(anchors)) {
            if (confinedTo == Thread.currentThread() || isShared()) {
                sendNow(stream, value, anchors, options);
            }
        } else if (confinedTo == Thread.currentThread()) {
            if (hold(stream, value, anchors, options)) {
                router.awaitRoom();
            }
        } else if (holdFromAnyThread(stream, value, anchors, options)) {
            // Outside the monitor, which the task's thread takes when the stage times out.
            router.awaitRoom();
        }
    }

    private boolean areInputs(List<Delivery> anchors) {
        return anchors.stream().allMatch(anchor -> anchor.call() == call);
    }

    private synchronized boolean holdFromAnyThread(
            int stream, Object value, @Nullable List<Delivery> anchors, EmitOptions options) {
        return isShared() && hold(stream, value, anchors, options);
    }

    /** False after a timeout, when emits are ignored. Any other emit that comes too late is a mistake, and throws. */
    private synchronized boolean isShared() {
        List<Delivery> inputs = call.inputsIfMade();
        if (!shared && (inputs == null || inputs.get(0).status() != Delivery.Status.TIMED_OUT)) {
            throw new IllegalStateException(("'%s' emitted after its call was over, or from another thread. To emit"
                            + " later, return a CompletionStage or set manualAck = true")
                    .formatted(component()));
        }
        return shared;
    }

    /** Returns whether the outbox was full, and has been sent on. */
    private boolean hold(int stream, Object value, @Nullable List<Delivery> anchors, EmitOptions options) {
        boolean full = size == Call.OUTBOX_LIMIT;
        if (full) {
            spill();
        }
        if (size == held.length) {
            grow();
        }
        Emission emission = held[size++];
        if (call.handler().batching() == null
                || (anchors == null && call.inputs().size() > 1)) {
            fill(emission, call.source(), emitted[stream]++, stream, value, options);
        } else {
            fill(emission, anchors == null ? call.inputs() : anchors, stream, value, options);
        }
        return full;
    }

    private void grow() {
        held = Arrays.copyOf(held, Math.max(1, size * 2));
        for (int i = size; i < held.length; i++) {
            held[i] = new Emission();
        }
    }

    private void spill() {
        if (call.handler().ledger() != null) {
            throw new NonRetryableException(
                    "'%s' emitted more than %d tuples in one call, which State and @Idempotent do not allow"
                            .formatted(component(), Call.OUTBOX_LIMIT));
        }
        // After a timeout the input no longer holds its trees open, so nothing may be added to them.
        owner.whileOpen(List.of(call.input()), open -> {
            if (!open.isEmpty()) {
                router.send(held, size);
            }
        });
        spilled += size;
        size = 0;
    }

    /** Anchors that have timed out are left out. That changes no emit's id, or a replay would give the id to another. */
    private void sendNow(int stream, Object value, List<Delivery> anchors, EmitOptions options) {
        Consumer<List<Delivery>> send = open -> {
            Emission emission = new Emission();
            if (open.size() == anchors.size()) {
                fill(emission, anchors, stream, value, options);
            } else if (!open.isEmpty()) {
                fill(emission, MultiAnchor.joining(envelopesOf(open), envelopesOf(anchors)), 0, stream, value, options);
            } else {
                takeIndex(anchors, stream);
                return;
            }
            router.send(new Emission[] {emission}, 1);
        };
        if (options.anchored()) {
            owner.whileOpen(anchors, send);
        } else {
            send.accept(anchors);
        }
        router.awaitRoom();
    }

    private void fill(Emission emission, List<Delivery> anchors, int stream, Object value, EmitOptions options) {
        Envelope parent = anchors.isEmpty()
                ? MultiAnchor.at(owner.task().scheduler().currentTimeMillis())
                : MultiAnchor.of(envelopesOf(anchors));
        fill(emission, parent, takeIndex(anchors, stream), stream, value, options);
    }

    private static int takeIndex(List<Delivery> anchors, int stream) {
        return anchors.size() == 1 ? anchors.get(0).nextIndex(stream) : 0;
    }

    private static List<Envelope> envelopesOf(List<Delivery> anchors) {
        return anchors.stream().map(anchor -> anchor.envelope).toList();
    }

    private void fill(Emission emission, Envelope parent, int index, int stream, Object value, EmitOptions options) {
        emission.set(parent, index, stream, value, options);
        if (ofSpout) {
            emission.keyBy(key);
        }
        if (baggage != null || !options.annotations().isEmpty()) {
            emission.carry(baggage);
        }
    }

    void sendAndAck(Envelope input) {
        router.sendAndAck(held, size, input);
    }

    List<Emission> held() {
        return List.of(Arrays.copyOf(held, size));
    }

    synchronized int count() {
        return spilled + size;
    }

    synchronized void discardFrom(int count) {
        while (size > Math.max(0, count - spilled)) {
            Emission last = held[--size];
            if (last.descendsFrom(call.sourceIfMade())) {
                emitted[last.stream()] = last.index();
            } else {
                call.inputs().stream()
                        .filter(input -> last.descendsFrom(input.envelope))
                        .forEach(input -> input.forgetEmit(last.stream()));
            }
        }
    }

    private String component() {
        return owner.task().component();
    }
}
