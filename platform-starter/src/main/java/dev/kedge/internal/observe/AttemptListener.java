package dev.kedge.internal.observe;

import dev.kedge.internal.engine.Call;
import dev.kedge.internal.engine.Step;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Hears how an attempt ends, whether its step returns, throws or leaves it to a stage. */
final class AttemptListener {

    private AttemptListener() {}

    /** @param onEnd is given the failure or null, before the engine hears of it */
    static @Nullable CompletionStage<?> run(Step step, Call call, Consumer<@Nullable Throwable> onEnd)
            throws Throwable {
        CompletionStage<?> stage;
        try {
            stage = step.run(call);
        } catch (Throwable e) {
            onEnd.accept(e);
            throw e;
        }
        if (stage == null) {
            onEnd.accept(null);
            return null;
        }
        return stage.whenComplete((result, e) ->
                onEnd.accept(e instanceof CompletionException && e.getCause() != null ? e.getCause() : e));
    }
}
