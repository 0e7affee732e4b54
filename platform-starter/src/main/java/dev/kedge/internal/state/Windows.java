package dev.kedge.internal.state;

import dev.kedge.internal.state.store.Namespace;

/**
 * A bolt's tumbling or sliding windows. A window is known by the tick that it starts with, a multiple of the slide.
 *
 * @param size in ticks
 * @param slide in ticks
 * @param sliced whether a tuple is folded into one slice of time, and a window merged from its slices
 */
public record Windows(long size, long slide, long lateness, String lateStream, TimeScale scale, boolean sliced)
        implements TimeRules {

    public Windows(long size, long slide, long lateness, String lateStream) {
        this(size, slide, lateness, lateStream, TimeScale.MILLIS, false);
    }

    /** The earliest window that ends after a time. */
    long first(long time) {
        return Math.floorDiv(scale.tickOf(time) - size, slide) * slide + slide;
    }

    /** The latest window that holds a time. */
    long last(long time) {
        return Math.floorDiv(scale.tickOf(Times.near(time)), slide) * slide;
    }

    long start(long window) {
        return scale.startOf(window);
    }

    long end(long window) {
        return scale.startOf(window + size);
    }

    /** The start of the slice that holds a time. Each start and each end of a window begins a slice. */
    long sliceOf(long time) {
        return Math.max(start(last(time)), end(first(time) - slide));
    }

    @Override
    public long closesAt(long time) {
        return end(last(time));
    }

    @Override
    public Namespace.Kind kind() {
        return sliced ? Namespace.Kind.SLICES : Namespace.Kind.PANE;
    }

    @Override
    public String lateStream(String source, String stream) {
        return lateStream;
    }
}
