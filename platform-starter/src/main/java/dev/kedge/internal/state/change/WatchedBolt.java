package dev.kedge.internal.state.change;

import dev.kedge.internal.graph.Component;
import dev.kedge.internal.state.BoltState;
import java.util.function.BooleanSupplier;

/**
 * A bolt with state or {@code @Idempotent}, as this release has it.
 *
 * @param closes whether it has a {@code @WindowEnd} or {@code @OnExpire} method, or is a join
 * @param hasWritten whether this replica has applied a tuple to it
 */
public record WatchedBolt(
        Component component, BoltShape shape, BoltState state, boolean closes, BooleanSupplier hasWritten) {

    String name() {
        return component.name();
    }
}
