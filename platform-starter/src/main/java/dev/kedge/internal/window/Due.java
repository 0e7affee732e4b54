package dev.kedge.internal.window;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A closed pane or an expired value, as the root of a tree.
 *
 * @param id names it for good
 * @param value a {@link dev.kedge.Pane} or an {@link dev.kedge.Expired}
 */
record Due(UUID row, String id, @Nullable Object key, long eventTime, Object value) {}
