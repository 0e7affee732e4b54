package dev.kedge.internal.state;

import dev.kedge.internal.state.store.Namespace;

/** A bolt's session windows. */
public record Sessions(long gap, long lateness, String lateStream) implements TimeRules {

    @Override
    public long closesAt(long time) {
        return Times.near(time) + 1;
    }

    @Override
    public Namespace.Kind kind() {
        return Namespace.Kind.SESSIONS;
    }

    @Override
    public String lateStream(String source, String stream) {
        return lateStream;
    }
}
