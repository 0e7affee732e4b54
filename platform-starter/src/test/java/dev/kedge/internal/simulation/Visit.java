package dev.kedge.internal.simulation;

import dev.kedge.Expired;
import dev.kedge.Origin;
import dev.kedge.Pane;
import dev.kedge.internal.engine.Call;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.state.Firing;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** A payload's stay at one task, over all its attempts there. */
final class Visit {

    static final long NOT_HELD = Long.MAX_VALUE;

    final Replica replica;
    final int run;
    final Node node;
    final int task;
    final int concurrency;
    final Delivery tuple;
    final Sending sending;

    /** What the attempt that succeeded anchored to it. */
    final List<Sending> children = new ArrayList<>(2);

    int calls;

    /** The ordinary failures that were its alone. */
    int attemptsUsed;

    int outages;

    /** Since when its message timeout may be running. */
    long heldSince = NOT_HELD;

    /** What it throws every time, if it is a poison tuple. */
    RuntimeException poison;

    boolean succeeded;
    boolean timedOut;

    /** Whether the engine may have stopped trying. */
    boolean hopeless;

    Visit(Replica replica, Node node, Call call, Delivery tuple, Sending sending) {
        this.replica = replica;
        this.run = replica.run();
        this.node = node;
        this.task = call.context().task();
        this.concurrency = call.component().concurrency();
        this.tuple = tuple;
        this.sending = sending;
    }

    Token token() {
        return sending.token;
    }

    boolean isAt(Node other) {
        return node.name().equals(other.name());
    }

    /** Whether it is a closed pane or an expired value. */
    boolean isDue() {
        return tuple.payload() instanceof Pane<?, ?>
                || tuple.payload() instanceof Expired<?, ?>
                || tuple.payload() instanceof Firing;
    }

    /** Whether it descends from a timer or an interval join, and so takes the watermark's time if it would be late. */
    boolean isMovable() {
        Layout layout = replica.world.layout;
        return tuple.origins().stream().map(Origin::spout).anyMatch(layout.timerSpouts::contains)
                || layout.declaredNodes.stream()
                        .filter(each -> each.has(Node.Trait.INTERVAL_JOIN))
                        .anyMatch(join -> tuple.path().contains(layout.declared.storedNameOf(join.name()) + '@'));
    }

    boolean isProcessed(Predicate<Visit> excused) {
        return succeeded && children.stream().allMatch(child -> child.isProcessed(excused));
    }

    /** The tuples that must keep their order share this; null if it has no order to keep. */
    List<Object> channel() {
        if (tuple.canonicalKey() == null) {
            return null;
        }
        Edge edge = tuple.edge();
        int senderTask = edge == null || edge.relays() != null ? 0 : tuple.sourceTask();
        return List.of(run, edge == null ? "" : edge.source(), senderTask, node.name(), task, tuple.canonicalKey());
    }

    @Override
    public String toString() {
        return token().name() + " at task " + task + " of " + node.name() + " in run " + run;
    }
}
