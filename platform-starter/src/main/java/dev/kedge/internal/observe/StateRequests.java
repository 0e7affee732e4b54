package dev.kedge.internal.observe;

import dev.kedge.internal.observe.Write.Preview;
import dev.kedge.internal.spi.StoredState;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The requests that read and clear state. All of them need values to be shown, since a look-up, a count or a
 * page's cursor would tell which keys there are.
 */
final class StateRequests {

    private static final int LONGEST_LISTED = 1_000;
    private static final int LONGEST_LOOKED_UP = 100_000;

    /** As {@link StoredState.Entry}, with a value that may be cut short. */
    public record Entry(
            String key,
            String kind,
            @Nullable String value,
            @Nullable String windowStart,
            @Nullable String due) {}

    /** The answer of {@code topology/state}. {@code next} is the {@code after} of the next page, if there is one. */
    public record Page(List<Entry> entries, @Nullable String next) {}

    private final StoredState state;

    StateRequests(@Nullable StoredState state, boolean valuesShown) {
        if (state == null) {
            throw new IllegalArgumentException("No bolt has state");
        }
        if (!valuesShown) {
            throw new IllegalArgumentException("State cannot be read or cleared while " + Labels.WHY_HIDDEN);
        }
        this.state = state;
    }

    Page read(Parameters parameters) {
        String bolt = parameters.required("bolt");
        String key = parameters.confidential("key", true);
        if (key != null) {
            parameters.refuseOthers();
            return pageOf(state.lookUp(bolt, key), LONGEST_LOOKED_UP, null);
        }
        String after = parameters.optional("after");
        int limit = parameters.limit();
        parameters.refuseOthers();
        StoredState.Page page = state.page(bolt, after, limit);
        return pageOf(page.entries(), LONGEST_LISTED, page.next());
    }

    private static Page pageOf(List<StoredState.Entry> entries, int longest, @Nullable String next) {
        return new Page(
                entries.stream()
                        .map(entry -> new Entry(
                                entry.key(),
                                entry.kind(),
                                entry.value() == null ? null : Labels.cut(entry.value(), longest),
                                textOf(entry.windowStart()),
                                textOf(entry.due())))
                        .toList(),
                next);
    }

    private static @Nullable String textOf(@Nullable Instant time) {
        return Objects.toString(time, null);
    }

    Write clear(Parameters parameters) {
        String bolt = parameters.required("bolt");
        parameters.confidential("key", true);
        String key = parameters.required("key");
        return new Write(() -> preview(bolt, key), () -> Map.of("bolt", bolt, "cleared", state.clear(bolt, key)));
    }

    private Preview preview(String bolt, String key) {
        int entries = state.lookUp(bolt, key).size();
        return new Preview(
                entries == 0
                        ? "'%s' holds nothing for the key %s.".formatted(bolt, Labels.ofValue(key))
                        : ("'%s' will lose what it holds for the key %s, in every replica: %s, with any timer."
                                        + " The key's next tuple starts from nothing. This cannot be undone. Marks and stored emits stay for their retention.")
                                .formatted(
                                        bolt,
                                        Labels.ofValue(key),
                                        Labels.count(entries, "value or pane", "values or panes")),
                entries);
    }
}
