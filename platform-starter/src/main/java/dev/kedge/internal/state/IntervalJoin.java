package dev.kedge.internal.state;

import dev.kedge.internal.graph.Stream;
import dev.kedge.internal.state.store.Namespace;
import java.util.List;

/** A bolt's join of two inputs. */
public record IntervalJoin(long within, long lateness, List<Side> sides) implements TimeRules {

    /**
     * One input.
     *
     * @param outer whether its tuples that find no partner get a call too
     * @param unique whether it has at most one tuple for a key, so that a partner need not be kept once it has met that
     */
    public record Side(String source, Stream stream, boolean outer, boolean unique, String lateStream) {}

    /** 0 or 1. */
    int sideOf(String source, String stream) {
        return sides.get(0).source().equals(source)
                        && sides.get(0).stream().name().equals(stream)
                ? 0
                : 1;
    }

    @Override
    public long closesAt(long time) {
        return Times.near(time) + 1;
    }

    @Override
    public Namespace.Kind kind() {
        return Namespace.Kind.JOIN;
    }

    @Override
    public String lateStream(String source, String stream) {
        return sides.get(sideOf(source, stream)).lateStream();
    }
}
