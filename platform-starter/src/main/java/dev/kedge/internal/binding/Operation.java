package dev.kedge.internal.binding;

import dev.kedge.Input;
import dev.kedge.Merge;
import dev.kedge.OnExpire;
import dev.kedge.Read;
import dev.kedge.Tick;
import dev.kedge.WindowEnd;
import dev.kedge.internal.engine.Handler;
import dev.kedge.internal.engine.Rate;
import dev.kedge.internal.graph.Edge;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A method that Kedge calls.
 *
 * @param edges the inputs of a handler
 * @param period the period of a tick
 * @param retry the method's own {@code @RetryPolicy}
 * @param limit the {@code @RateLimit} that applies to it: its own, or else its class's
 */
public record Operation(
        Role role,
        Signature signature,
        List<Edge> edges,
        boolean manualAck,
        Handler.@Nullable Batching batching,
        @Nullable Idempotency idempotency,
        @Nullable Duration period,
        RetryOverrides retry,
        @Nullable Limit limit,
        @Nullable Joining joining) {

    public enum Role {
        READ(Read.class),
        HANDLER(Input.class),
        TICK(Tick.class),
        WINDOW_END(WindowEnd.class),
        ON_EXPIRE(OnExpire.class),
        MERGE(Merge.class);

        final Class<? extends Annotation> annotation;

        Role(Class<? extends Annotation> annotation) {
            this.annotation = annotation;
        }

        /** Whether a rate limit can apply to it. */
        public boolean takesTuples() {
            return this != READ && this != TICK && this != MERGE;
        }

        String label() {
            return "@" + annotation.getSimpleName();
        }
    }

    /**
     * An {@code @Idempotent}.
     *
     * @param name what its keys are stored under
     * @param fields the business key; empty for the tuple's id
     * @param retention null for the default
     */
    public record Idempotency(
            String name, List<String> fields, @Nullable Duration retention) {}

    /**
     * A {@code @Join}.
     *
     * @param outer for each input, whether its tuples that find no partner get a call too
     * @param unique names the input that has at most one tuple for a key, if one is named
     */
    public record Joining(
            Duration within,
            Duration lateness,
            List<Boolean> outer,
            @Nullable String unique) {

        public boolean isUnique(Edge input) {
            return input.source().equals(unique) || input.stream().equals(unique);
        }

        public static String lateStream(int side) {
            return "late-" + side;
        }
    }

    /** A rate, and the method or class that declares it. Operations with equal limits share one. */
    public record Limit(Rate rate, AnnotatedElement owner) {}

    public String where() {
        return signature.where();
    }

    public Handler.Mode mode() {
        if (manualAck) {
            return Handler.Mode.MANUAL;
        }
        return signature.result().staged() ? Handler.Mode.STAGE : Handler.Mode.AUTO;
    }
}
