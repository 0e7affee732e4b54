package dev.kedge.internal.state;

import dev.kedge.internal.engine.Emission;
import dev.kedge.internal.state.store.Mark;
import java.util.List;

/** What one call did, until it is written. */
record Effect(Mark mark, Writes writes, List<Emission> emissions) {

    /** That of a call whose handler did not run. */
    static Effect of(Mark mark) {
        return new Effect(mark, Writes.NONE, List.of());
    }
}
