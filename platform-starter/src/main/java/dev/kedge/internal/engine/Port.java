package dev.kedge.internal.engine;

import dev.kedge.internal.graph.Edge;
import org.jspecify.annotations.Nullable;

/** One task's end of an input. */
final class Port {

    /** Null for a spout's reader. */
    final @Nullable Edge edge;

    final Handler handler;
    final InputStats stats;

    /** Whether a call takes one tuple, and is over when it returns. */
    final boolean synchronous;

    /** Whether a tuple can be run straight from the queue, with no delivery or lane, while no lane is open. */
    final boolean plain;

    Port(@Nullable Edge edge, Handler handler, InputStats stats, int concurrency) {
        this.edge = edge;
        this.handler = handler;
        this.stats = stats;
        this.synchronous =
                handler.mode() == Handler.Mode.AUTO && handler.batching() == null && handler.ledger() == null;
        this.plain = synchronous && concurrency == 1;
    }
}
