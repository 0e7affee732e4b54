package dev.kedge.internal.state;

import dev.kedge.NonRetryableException;
import dev.kedge.internal.engine.Call;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.engine.RetryRules;
import dev.kedge.internal.engine.Step;
import dev.kedge.internal.graph.Keys;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Which rows the calls of an input need, and how its handler is called on them. Thread-safe. */
interface StateScheme {

    /**
     * A task's own methods.
     *
     * @param limited whether the handler has a rate limit, which counts one call for each tuple
     */
    record Methods(Step handler, RetryRules retry, @Nullable BinaryOperator<Object> merge, boolean limited) {

        Object merge(String bolt, Object earlier, Object later) {
            if (merge == null) {
                throw new NonRetryableException(
                        "'" + bolt + "' has a window in slices, but no longer has a @Merge method");
            }
            return merge.apply(earlier, later);
        }
    }

    /** A call that has returned. Its writes end its use of the state, and are asked for once any stage has completed. */
    record Started(@Nullable CompletionStage<?> stage, Supplier<Writes> writes) {}

    /** Null if the tuples' times are of no account. */
    default @Nullable TimeRules timeRules() {
        return null;
    }

    /** They are shared with the round. Panes come earliest first. */
    List<RowRef> rowsOf(Round round, Delivery input, long time);

    /** Calls the handler on those of its rows that are open. */
    Started call(Call call, List<RowRef> rows, Methods methods) throws Throwable;

    static Object keyOf(Delivery input) {
        return Objects.requireNonNullElse(input.canonicalKey(), Keys.NULL);
    }
}
