package dev.kedge.internal.engine;

import dev.kedge.NonRetryableException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Call} emits. Emits collect in the outbox, which the task releases if the attempt succeeds. The
 * exceptions are sent at once: the emits of a tick or a manual handler, and those anchored to a tuple that is not this
 * call's, since the bolt may ack their anchors at any moment.
 */
final class Emits {

    final Outbox outbox = new Outbox();

    private final Call call;
    private final Task task;
    private final int[] emitted;

    /** The thread that may emit without a lock, while it is in a step that returns no stage. */
    private @Nullable Thread confinedTo;

    /** Whether any thread may emit, holding this monitor. */
    private boolean shared;

    /** How many emits have left a full outbox. */
    private int spilled;

    private @Nullable Object key;
    private @Nullable Baggage baggage;

    Emits(Call call) {
        this.call = call;
        this.task = call.task;
        this.emitted = new int[task.streams.length];
    }

    void reset() {
        key = null;
        baggage = null;
        outbox.clear();
        spilled = 0;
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

    /** Refuses further emits, and makes the earlier ones visible to this thread. */
    synchronized void close() {
        shared = false;
    }

    synchronized int count() {
        return spilled + outbox.size();
    }

    synchronized void discardFrom(int count) {
        while (outbox.size() > Math.max(0, count - spilled)) {
            Emission last = outbox.removeLast();
            if (last.parent == call.sourceIfMade()) {
                emitted[last.stream] = last.index;
            } else {
                call.inputs().stream()
                        .filter(input -> input.envelope == last.parent)
                        .forEach(input -> input.forgetEmit(last.stream));
            }
        }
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
                        more.trace() == null ? baggage.trace() : more.trace());
    }

    /** @param anchors null for the call's inputs */
    void emit(int stream, Object value, @Nullable List<Delivery> anchors, EmitOptions options) {
        task.streams[stream].check(value);
        if (task.tap != null) {
            task.tap.emitted(task.component, task.streams[stream], value);
        }
        Port port = call.port;
        if (port == null || port.handler.mode() == Handler.Mode.MANUAL) {
            sendNow(stream, value, anchors == null ? call.inputs() : anchors, options);
        } else if (anchors != null && !areInputs(anchors)) {
            if (confinedTo == Thread.currentThread() || isShared()) {
                sendNow(stream, value, anchors, options);
            }
        } else if (confinedTo == Thread.currentThread()) {
            if (hold(stream, value, anchors, options)) {
                task.awaitRoom();
            }
        } else if (holdFromAnyThread(stream, value, anchors, options)) {
            // Outside the monitor, which the task's thread takes when the stage times out.
            task.awaitRoom();
        }
    }

    private boolean areInputs(List<Delivery> anchors) {
        return anchors.stream().allMatch(anchor -> anchor.call == call);
    }

    private synchronized boolean holdFromAnyThread(
            int stream, Object value, @Nullable List<Delivery> anchors, EmitOptions options) {
        return isShared() && hold(stream, value, anchors, options);
    }

    /** False after a timeout, when emits are ignored. Any other emit that comes too late is a mistake, and throws. */
    private synchronized boolean isShared() {
        if (!shared && status() != Delivery.Status.EXPIRED) {
            throw new IllegalStateException(("'%s' emitted after its call was over, or from another thread. To emit"
                            + " later, return a CompletionStage or set manualAck = true")
                    .formatted(task.component.name()));
        }
        return shared;
    }

    private Delivery.Status status() {
        List<Delivery> inputs = call.inputsIfMade();
        return inputs == null ? Delivery.Status.OPEN : inputs.get(0).status;
    }

    /** Returns whether the outbox was full, and has been sent on. */
    private boolean hold(int stream, Object value, @Nullable List<Delivery> anchors, EmitOptions options) {
        Handler handler = call.handler();
        boolean full = outbox.size() == Call.OUTBOX_LIMIT;
        if (full) {
            spill(handler);
        }
        Emission emission = outbox.append();
        if (handler.batching() == null || (anchors == null && call.inputs().size() > 1)) {
            emission.inherit(call.source());
            emission.index = emitted[stream]++;
        } else {
            anchor(emission, stream, anchors == null ? call.inputs() : anchors);
        }
        describe(emission, stream, value, options);
        return full;
    }

    private void spill(Handler handler) {
        if (handler.ledger() != null) {
            throw new NonRetryableException(
                    "'%s' emitted more than %d tuples in one call, which State and @Idempotent do not allow"
                            .formatted(task.component.name(), Call.OUTBOX_LIMIT));
        }
        task.withRouter(router -> {
            // After a timeout the input no longer holds its trees open, so nothing may be added to them.
            if (status() == Delivery.Status.OPEN) {
                router.send(outbox);
            }
        });
        spilled += outbox.size();
        outbox.clear();
    }

    private void sendNow(int stream, Object value, List<Delivery> anchors, EmitOptions options) {
        task.withRouter(router -> {
            List<Delivery> open = options.anchored() ? task.settlement.stillOpen(anchors) : anchors;
            if (open.isEmpty() && !anchors.isEmpty()) {
                return;
            }
            Outbox single = new Outbox();
            Emission emission = single.append();
            anchor(emission, stream, open);
            describe(emission, stream, value, options);
            router.send(single);
        });
        task.awaitRoom();
    }

    private void anchor(Emission emission, int stream, List<Delivery> anchors) {
        emission.inherit(
                anchors.isEmpty()
                        ? Junction.at(task.scheduler.currentTimeMillis())
                        : Junction.of(
                                anchors.stream().map(anchor -> anchor.envelope).toList()));
        emission.index = anchors.size() == 1 ? anchors.get(0).nextIndex(stream) : 0;
    }

    private void describe(Emission emission, int stream, Object value, EmitOptions options) {
        emission.stream = stream;
        emission.value = value;
        if (task.component.isSpout()) {
            emission.key = key;
        }
        if (baggage != null) {
            emission.baggage = baggage.joining(emission.baggage);
        }
        emission.apply(options);
        task.noteEmit(emission);
    }
}
