package dev.kedge.internal.simulation;

import static java.time.Duration.ofMillis;

import dev.kedge.Emitter;
import dev.kedge.Grouping;
import dev.kedge.RetryLaterException;
import dev.kedge.Tuple;
import dev.kedge.internal.engine.Call;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** One call of a simulated handler: its inputs, and what it has emitted. A ledger may skip the handler itself. */
final class Attempt {

    final int number;
    final Node node;
    final List<Visit> inputs;

    /** The name of what it has emitted for: its input, as a rule. */
    String subject;

    /** The value that a timer which fires in place gave it, and whether it set the timer again. */
    Tally expired;

    boolean rearmed;

    /** What its map answered, as {@link MapScript#run} gives it. */
    List<String> reads;

    /** Its bolt's watermark was no higher when it was committed. */
    long watermark = Long.MAX_VALUE;

    private final World world;
    private final Call call;
    private final List<Emitted> emitted = new ArrayList<>();

    private boolean failed;

    private record Emitted(int stream, Token token, List<Visit> anchors) {}

    /** Takes note of a call, which now and then is slow, or the last thing that its replica does. */
    Attempt(Replica replica, Node node, Call call) {
        this.world = replica.world;
        this.node = node;
        this.call = call;
        this.number = world.account.enter(this);
        this.inputs = world.account.visitsOf(replica, node, call);
        this.subject = input().token().name();
        for (Visit input : inputs) {
            if (++input.calls > 1) {
                world.note(Event.RETRY);
            }
            world.tell(replica, guarantee -> guarantee.called(input));
        }
        if (world.fault(0.2)) {
            world.clock.spend(world.dice.pick(ofMillis(60), ofMillis(60), Settings.TIMEOUT.multipliedBy(2)));
        }
        replica.perhapsKill(0.02, Event.KILLED_IN_HANDLER);
    }

    Visit input() {
        return inputs.get(0);
    }

    /** Emits what the script says for each of these inputs, which the call need not have brought. */
    void emitFor(List<Visit> atHand) {
        atHand.forEach(input -> emitFor(input.token().name(), input, atHand));
    }

    /** Emits what the script says for a pair or an expired value, and reports it to the checkers' own sink. */
    void emitAndReport(String name) {
        emitFor(name, input(), inputs);
        call.emit(call.component().indexOf(RandomTopology.REPORTS), Token.named(name, 0, number));
    }

    private void emitFor(String name, Visit input, List<Visit> atHand) {
        for (Script.Emit emit : world.script.emitsOf(node, name)) {
            Token token =
                    Token.named(emit.name(), input.token().time(), number).padded(world.layout.paddingOfEmits(node));
            if (emit.anchoring() == Script.Anchoring.NONE) {
                emit(emit.stream(), token, List.of(), Emitter::unanchored);
            } else if (emit.anchoring() == Script.Anchoring.INPUT) {
                emitAnchoredTo(List.of(input), emit.stream(), token);
            } else if (atHand.equals(inputs)) {
                emit(emit.stream(), token, inputs, out -> out);
            } else {
                emitAnchoredTo(atHand, emit.stream(), token);
            }
        }
    }

    void emitAnchoredTo(List<Visit> anchors, int stream, Token token) {
        List<Tuple> tuples = anchors.stream().<Tuple>map(anchor -> anchor.tuple).toList();
        emit(stream, token, anchors, out -> out.anchoredTo(tuples));
    }

    /** Emits the tuple in a hop's record. */
    void relay() {
        SourceRecord record = input().sending.roots.iterator().next().record;
        call.keyEmitsBy(record.relayed.key());
        emit(record.relayed.stream(), record.token.copy(), inputs, out -> out);
    }

    private void emit(int stream, Token token, List<Visit> anchors, UnaryOperator<Emitter<Object>> anchoring) {
        directed(world, node, stream, anchoring.apply(call.emitter(stream))).emit(token);
        emitted.add(new Emitted(stream, token, anchors));
    }

    /** Chooses a task, if a receiver of the stream needs one. */
    static Emitter<Object> directed(World world, Node sender, int stream, Emitter<Object> out) {
        int tasks = Integer.MAX_VALUE;
        for (Layout.Receiver receiver : world.layout.receivers(sender, stream)) {
            if (receiver.grouping() == Grouping.DIRECT) {
                tasks = Math.min(tasks, receiver.node().tasks());
            }
        }
        return tasks == Integer.MAX_VALUE ? out : out.toTask(world.dice.below(tasks));
    }

    /** From now on, what it has emitted may arrive. */
    void release() {
        emitted.forEach(each -> world.account.release(node, each.stream(), each.token(), each.anchors()));
        emitted.clear();
    }

    void succeed() {
        release();
        inputs.forEach(world.account::succeed);
    }

    /** A join sets the pair aside and goes on, unless it has met an outage. */
    void handlerThrew(RuntimeException cause) {
        if (node.has(Node.Trait.INTERVAL_JOIN) && !input().isDue() && !(cause instanceof RetryLaterException)) {
            world.note(Event.FAILED_PAIR_SET_ASIDE);
        } else {
            threw(cause);
        }
    }

    /** Accounts for its failure, once however many pass it on. */
    void threw(RuntimeException cause) {
        if (!failed) {
            failed = true;
            world.account.threw(inputs, cause);
        }
    }

    void holdInputs() {
        inputs.forEach(input -> input.heldSince = world.clock.nanoTime());
    }
}
