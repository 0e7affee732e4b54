package dev.kedge.internal.codec.wire;

import dev.kedge.Origin;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A tuple between replicas.
 *
 * @param input the position of its edge among those of its hop, in this release
 * @param eventTime epoch milliseconds, or {@link #NO_TIME}
 * @param key canonical; null if it has none, or the receiver derives it from the payload
 */
public record Frame(
        int input,
        FrameId frameId,
        int sourceTask,
        long eventTime,
        Map<String, String> annotations,
        @Nullable Object key,
        Object payload) {

    /** The event time of a tuple whose spout's time field was null. */
    public static final long NO_TIME = Long.MIN_VALUE;

    public Frame(
            int input,
            String id,
            int sourceTask,
            long eventTime,
            List<Origin> origins,
            Map<String, String> annotations,
            @Nullable Object key,
            Object payload) {
        this(input, new FrameId.Text(id, origins), sourceTask, eventTime, annotations, key, payload);
    }

    public String id() {
        return frameId.text();
    }

    public List<Origin> origins() {
        return frameId.origins();
    }
}
