package dev.kedge.internal.engine;

import java.util.Map;

/**
 * What an emitter adds to a plain emit, apart from explicit anchors.
 *
 * @param task the target of direct edges, or {@link #ANY_TASK}
 */
public record EmitOptions(boolean anchored, int task, Map<String, String> annotations) {

    public static final int ANY_TASK = -1;

    public static final EmitOptions PLAIN = new EmitOptions(true, ANY_TASK, Map.of());
}
