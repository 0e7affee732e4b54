package dev.kedge.internal.engine;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a tuple hands down to its descendants.
 *
 * @param trace the tracing context, which the engine does not look into
 * @param probe set in the few trees that are sampled
 * @param replay the {@link BranchReplay#id} for which its record is being read again, or {@link BranchReplay#NO_ID}
 */
public record Baggage(
        Map<String, String> annotations,
        @Nullable Object trace,
        @Nullable Probe probe,
        long replay) {

    public static final Baggage NONE = new Baggage(Map.of(), null);

    /** The annotation that stands for the replay in a hop record. This is a stored format. */
    private static final String REPLAY = "\0replay";

    public Baggage(Map<String, String> annotations, @Nullable Object trace) {
        this(annotations, trace, null);
    }

    Baggage(Map<String, String> annotations, @Nullable Object trace, @Nullable Probe probe) {
        this(annotations, trace, probe, BranchReplay.NO_ID);
    }

    public Baggage inReplay(long id) {
        return id == replay ? this : new Baggage(annotations, trace, probe, id);
    }

    /** What a hop record carries of it, beside the trace. */
    public Map<String, String> relayed() {
        return replay == BranchReplay.NO_ID ? annotations : with(Map.of(REPLAY, Long.toString(replay))).annotations;
    }

    public static Baggage ofRelayed(Map<String, String> relayed) {
        if (!relayed.containsKey(REPLAY)) {
            return new Baggage(relayed, null);
        }
        Map<String, String> annotations = new LinkedHashMap<>(relayed);
        long replay = Long.parseLong(annotations.remove(REPLAY));
        return new Baggage(Collections.unmodifiableMap(annotations), null, null, replay);
    }

    /** With more annotations, which win over those of the same name. */
    public Baggage with(Map<String, String> more) {
        if (more.isEmpty()) {
            return this;
        }
        Map<String, String> merged = new LinkedHashMap<>(annotations);
        merged.putAll(more);
        return new Baggage(Collections.unmodifiableMap(merged), trace, probe, replay);
    }

    /** With the other's annotations, and its probe and replay if this has none. */
    Baggage joining(Baggage other) {
        Baggage joined = with(other.annotations).inReplay(replay == BranchReplay.NO_ID ? other.replay : replay);
        return probe == null && other.probe != null
                ? new Baggage(joined.annotations, trace, other.probe, joined.replay)
                : joined;
    }
}
