package dev.kedge.internal.kafka.deadletter;

import dev.kedge.Letter;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Which letters a call takes, and what it does with them.
 *
 * @param which null for all, which needs no {@link WorkLog} unless an earlier call has passed some over
 * @param beforeSending null if they are discarded
 */
record Selection(
        @Nullable Predicate<Letter> which, @Nullable Consumer<Letter> beforeSending) {

    static final Selection ALL = new Selection(null, letter -> {});

    boolean chooses() {
        return which != null;
    }

    boolean takes(Letter letter) {
        return which == null || which.test(letter);
    }
}
