package dev.kedge.internal.state;

import dev.kedge.internal.state.store.Namespace;

/** How a bolt sorts its tuples by event time. Times and lengths are in milliseconds. */
public sealed interface TimeRules permits Windows, Sessions, IntervalJoin {

    long lateness();

    /** The least watermark at which a tuple with this time is late. */
    long closesAt(long time);

    /** That of the rows which the bolt's handlers change. */
    Namespace.Kind kind();

    /** The name of the stream for the late tuples of an input. */
    String lateStream(String source, String stream);
}
