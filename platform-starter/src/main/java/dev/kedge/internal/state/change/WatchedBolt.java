package dev.kedge.internal.state.change;

import dev.kedge.internal.graph.Component;
import dev.kedge.internal.state.ValueJson;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A bolt with {@code State} or {@code @Idempotent}, as this release has it.
 *
 * @param values null if it has no {@code State}
 * @param closes whether it has a {@code @WindowEnd} or {@code @OnExpire} method
 * @param hasWritten whether this replica has applied a tuple to it
 */
public record WatchedBolt(
        Component component, BoltShape shape, @Nullable ValueJson values, boolean closes, BooleanSupplier hasWritten) {

    String name() {
        return component.name();
    }
}
