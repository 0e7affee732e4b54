package dev.kedge.internal.engine;

import dev.kedge.Origin;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a tuple descends from. Ids, times and origins cost nothing until they are asked for, from any thread. */
interface Ancestor {

    String id();

    /** The feed's message whose id this one's starts with. Null if it has an id of its own, or descends from one that has. */
    default @Nullable Object message() {
        return null;
    }

    /** What follows that message's id in this one. */
    default String steps() {
        return "";
    }

    long eventTime();

    List<Origin> origins();
}
