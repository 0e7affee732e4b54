package dev.kedge.internal.engine;

import dev.kedge.Emitter;
import dev.kedge.TaskContext;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Keys;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * One attempt at one tuple, a batch or a tick, as a {@link Step} sees it.
 *
 * <p>A task reuses one instance for a run of plain calls, so only a step that is committed by a ledger or returns a
 * stage may keep it.
 */
public final class Call {
    /** The most emits that are held back. */
    public static final int OUTBOX_LIMIT = Router.MOST_BUFFERED;

    private final Delivery.Owner owner;
    private final Outbox outbox;

    /** Null for a tick. */
    private @Nullable Port port;

    /** What plain emits descend from: the input, or a stand-in for a batch that is made when it is needed. */
    private @Nullable Envelope source;

    /** Null in a plain call until the step asks. */
    private @Nullable List<Delivery> inputs;

    private @Nullable CallEmitter @Nullable [] emitters;
    private @Nullable Object state;
    private @Nullable Given given;
    private @Nullable Object attachment;
    private boolean duplicate;
    private boolean late;

    /**
     * The arguments that a ledger gives a handler beside its {@code State}.
     *
     * @param payload takes the place of the input's
     * @param second for a handler that takes two payloads
     */
    public record Given(
            @Nullable Object map,
            @Nullable Object payload,
            @Nullable Object second) {}

    /** A tick, or a call to {@link #reuse}. */
    Call(Delivery.Owner owner, Router router) {
        this.owner = owner;
        this.outbox = new Outbox(this, owner, router);
    }

    Call(Delivery.Owner owner, Router router, List<Delivery> inputs) {
        this(owner, router);
        this.inputs = inputs;
        this.port = inputs.get(0).port;
        this.source = port.handler.batching() == null ? inputs.get(0).envelope : null;
    }

    void reuse(Port nextPort, Envelope input) {
        port = nextPort;
        source = input;
        inputs = null;
        outbox.reset();
    }

    /** Runs the step, and leaves the call open to emits only if that returns a stage. */
    @Nullable
    CompletionStage<?> run() throws Throwable {
        Handler handler = handler();
        if (handler.mode() == Handler.Mode.STAGE) {
            outbox.share();
            return handler.step().run(this);
        }
        outbox.confineTo(Thread.currentThread());
        try {
            return handler.step().run(this);
        } finally {
            outbox.confineTo(null);
        }
    }

    /** Refuses further emits, and makes the earlier ones visible to this thread. */
    void close() {
        outbox.close();
    }

    /** Sends what it has emitted and acks its first input, or throws and does neither. */
    void sendAndAckFirst() {
        outbox.sendAndAck(inputs == null ? source() : inputs.get(0).envelope);
    }

    /** Tells its ledger, if it has one, that it is over. */
    void unload() {
        Ledger ledger = handler().ledger();
        if (ledger != null) {
            ledger.unload(this);
        }
    }

    /** Counts the attempt for each input, and shares its time among them. */
    void count(long nanos) {
        List<Delivery> all = inputs();
        for (Delivery input : all) {
            input.port.stats.countAttempt();
            input.port.stats.addExecuteNanos(nanos / all.size());
        }
    }

    void countSkipped() {
        port().stats.countSkipped(duplicate, late);
    }

    /** Whether its ledger kept the input from the handler. */
    public boolean wasSkipped() {
        return duplicate || late;
    }

    boolean isTick() {
        return port == null;
    }

    /** Not for a tick. */
    Port port() {
        return Objects.requireNonNull(port);
    }

    /** Not for a tick. */
    Handler handler() {
        return port().handler;
    }

    Envelope source() {
        if (source == null) {
            source = MultiAnchor.of(
                    inputs().stream().map(input -> input.envelope).toList());
        }
        return source;
    }

    /** The input of a plain call. Other threads may read it, inexactly. */
    @Nullable
    Envelope sourceIfMade() {
        return source;
    }

    /** The inputs of which the application may have a reference. */
    @Nullable
    List<Delivery> inputsIfMade() {
        return inputs;
    }

    public Component component() {
        return owner.task().definition();
    }

    public TaskContext context() {
        return owner.task();
    }

    /** The value of the one input. */
    public Object payload() {
        return source().value;
    }

    /** Whether an input belongs to a sampled tree. It makes no {@link Delivery} for a plain call. */
    public boolean isProbed() {
        if (inputs == null) {
            return source != null && source.baggage.probe() != null;
        }
        for (int i = 0; i < inputs.size(); i++) {
            if (inputs.get(i).baggage().probe() != null) {
                return true;
            }
        }
        return false;
    }

    public Delivery input() {
        return inputs().get(0);
    }

    /** One, a batch, or none for a tick. */
    public List<Delivery> inputs() {
        if (inputs == null) {
            if (port == null) {
                return List.of();
            }
            // A plain call runs only while no tuple waits in a lane, so it comes before all that will.
            Delivery input = new Delivery(owner, port, source(), 0);
            input.startAttempt(this);
            inputs = List.of(input);
        }
        return inputs;
    }

    /** The emitter of the stream at this position among the component's. */
    public Emitter<Object> emitter(int stream) {
        if (emitters == null) {
            emitters = new CallEmitter[component().streams().size()];
        }
        CallEmitter emitter = emitters[stream];
        if (emitter == null) {
            emitter = new CallEmitter(outbox, stream, null, EmitOptions.PLAIN);
            emitters[stream] = emitter;
        }
        return emitter;
    }

    public void emit(int stream, Object value) {
        outbox.emit(stream, value, null, EmitOptions.PLAIN);
    }

    /** Emits again what an earlier attempt's {@link Emission} recorded. */
    public void emit(int stream, Object value, EmitOptions options) {
        outbox.emit(stream, value, null, options);
    }

    /** Emits a value anchored to one input of a batch. */
    public void emitFor(Delivery input, int stream, Object value) {
        outbox.emit(stream, value, List.of(input), EmitOptions.PLAIN);
    }

    /** Gives what is emitted from now on the ids that it would have if the one input had this path. */
    public void emitUnder(String path) {
        Envelope input = input().envelope;
        source = path.equals(input.id()) ? input : MultiAnchor.named(path, input, Feed.NO_TIME);
    }

    /** As {@link #emitUnder(String)}, for one of several paths, with an event time of its own. */
    public void emitUnder(String path, long eventTime) {
        source = MultiAnchor.named(path, input().envelope, eventTime);
        outbox.restartIndexes();
    }

    /** How many values the attempt has emitted and not discarded. Those that were sent at once do not count. */
    public int emitCount() {
        return outbox.count();
    }

    /** Takes back the emits after the first {@code count}, as far as they are still held, and frees their ids. */
    public void discardEmitsFrom(int count) {
        outbox.discardFrom(count);
    }

    /** What the attempt has emitted so far. */
    public List<Emission> emissions() {
        return outbox.held();
    }

    /** For a spout's reader: sets the {@linkplain Keys canonical} key of what it emits from now on. */
    public void keyEmitsBy(@Nullable Object canonicalKey) {
        outbox.keyBy(canonicalKey);
    }

    /** Sets the trace of what is emitted from now on, and adds annotations to it. */
    public void carry(Baggage more) {
        outbox.carry(more);
    }

    /** Whether it has been given a trace to {@link #carry}. */
    public boolean isTraced() {
        return outbox.isTraced();
    }

    /** The handler's {@code State} argument. */
    public @Nullable Object state() {
        return state;
    }

    public void state(@Nullable Object argument) {
        state = argument;
    }

    public @Nullable Given given() {
        return given;
    }

    public void given(@Nullable Given arguments) {
        given = arguments;
    }

    /** What the ledger keeps with this call between loading and committing it. */
    public @Nullable Object attachment() {
        return attachment;
    }

    public void attach(@Nullable Object kept) {
        attachment = kept;
    }

    /** Counts the input as a duplicate, if the call is committed. */
    public void markDuplicate() {
        duplicate = true;
    }

    /** Counts the input as late, if the call is committed. */
    public void markLate() {
        late = true;
    }
}
