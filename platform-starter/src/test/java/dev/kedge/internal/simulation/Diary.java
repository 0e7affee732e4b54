package dev.kedge.internal.simulation;

import dev.kedge.internal.engine.TupleIds;
import java.util.function.Consumer;

/** Writes down what happens in a simulation, a line for each event. */
record Diary(Consumer<String> lines) implements Guarantee {

    private void write(Replica replica, String event) {
        lines.accept("%8d ms  run %d  %s".formatted(replica.world.clock.nanoTime() / 1_000_000, replica.run(), event));
    }

    @Override
    public void opened(Root root) {
        write(root.replica, "open " + root + (root.record == null ? "" : ", dated " + since(root.record.token.time())));
    }

    private static long since(long time) {
        return time - World.START.toEpochMilli();
    }

    @Override
    public void called(Visit visit) {
        write(visit.replica, "call " + visit + (TupleIds.isStable(visit.tuple.path()) ? "" : ", with no stable id"));
    }

    @Override
    public void handled(Visit visit, String state) {
        write(
                visit.replica,
                "handled " + visit + ", dated " + since(visit.tuple.eventTimeMillis()) + ", on [" + state + "]");
    }

    @Override
    public void succeeded(Visit visit) {
        write(visit.replica, "success " + visit + ", " + visit.children.size() + " anchored emits");
    }

    @Override
    public void timedOut(Visit visit) {
        write(visit.replica, "timeout " + visit);
    }

    @Override
    public void revoked(Root root) {
        write(root.replica, "revoked " + root);
    }

    @Override
    public void finished(Root root, boolean deadLettered) {
        write(root.replica, (deadLettered ? "dead letter " : "ack ") + root);
    }

    @Override
    public void happened(Event event) {
        lines.accept(" ".repeat(13) + event);
    }
}
