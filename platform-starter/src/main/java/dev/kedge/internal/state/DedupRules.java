package dev.kedge.internal.state;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How one handler takes effect once.
 *
 * @param handler the name that its business keys are stored under
 * @param state reads and writes its {@code State}, if it takes one
 * @param map likewise, its {@code StateMap}
 * @param idempotent whether it may have effects of its own, and so should not even be called twice
 * @param businessKey the fields that name what it does; if none, the tuple's id does
 * @param retention milliseconds
 */
public record DedupRules(
        String handler,
        @Nullable ValueJson state,
        @Nullable MapJson map,
        boolean idempotent,
        List<String> businessKey,
        long retention,
        @Nullable CallTransaction transaction) {

    public boolean keepsState() {
        return state != null || map != null;
    }
}
