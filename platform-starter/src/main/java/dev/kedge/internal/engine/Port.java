package dev.kedge.internal.engine;

import dev.kedge.internal.graph.Edge;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One task's end of an input. */
final class Port {

    /** Null for a spout's reader. */
    final @Nullable Edge edge;

    /** Its position among the task's ports. */
    final int index;

    final Handler handler;
    final InputStats stats;
    final Throttle throttle;

    /** Whether a call takes one tuple, needs no turn, and is over when it returns. */
    final boolean synchronous;

    /** Whether a tuple can be run straight from the queue, with no delivery or lane, while no lane is open. */
    final boolean plain;

    /** @param handlers those of all the task's ports, in order. Ports with one handler share its breaker */
    Port(TaskEnvironment task, @Nullable Edge edge, List<Handler> handlers, int index) {
        this.edge = edge;
        this.index = index;
        this.handler = handlers.get(index);
        this.stats = task.stats().inputs().get(index);
        this.throttle = new Throttle(
                task.scheduler(), handler, task.run().breakerOf(task.component(), handlers.indexOf(handler), handler));
        this.synchronous = handler.mode() == Handler.Mode.AUTO
                && handler.batching() == null
                && handler.ledger() == null
                && handler.limiter() == null;
        this.plain = synchronous && task.definition().concurrency() == 1;
    }
}
