package dev.kedge.internal.window;

import dev.kedge.internal.state.Firing;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A closed pane or an expired value, as the root of a tree.
 *
 * @param id names it for good
 * @param value a {@link dev.kedge.Pane} or an {@link dev.kedge.Expired}
 * @param firing what the tree's root carries in place of the value, if the bolt's timers fire in place
 */
record Due(
        UUID row,
        String id,
        @Nullable Object key,
        long eventTime,
        Object value,
        @Nullable Firing firing) {}
