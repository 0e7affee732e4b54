package dev.kedge.internal.observe;

import dev.kedge.internal.observe.Write.Preview;
import dev.kedge.internal.spi.StoredState;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The requests that read and clear state. All of them need values to be shown, since a look-up, a count or a
 * page's cursor would tell which keys there are.
 */
final class StateRequests {

    private static final int LONGEST_LISTED = 1_000;
    private static final int LONGEST_LOOKED_UP = 100_000;

    private static final Map<String, String> HOLDERS = Map.of(
            "map", "all the entries of its map",
            "sessions", "its open sessions",
            "slices", "its open windows",
            "join", "its tuples that wait for partners");

    /** As {@link StoredState.Entry}, with a value that may be cut short. */
    public record Entry(
            String key,
            String kind,
            @Nullable String name,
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
        String after = parameters.optional("after");
        int limit = parameters.limit();
        parameters.refuseOthers();
        if (key == null) {
            StoredState.Page page = state.page(bolt, after, limit);
            return new Page(cut(page.entries(), LONGEST_LISTED).toList(), page.next());
        }
        List<StoredState.Entry> own = after == null ? state.lookUp(bolt, key) : List.of();
        StoredState.Page contents = state.contents(bolt, key, after, limit);
        int longest = Math.max(LONGEST_LISTED, LONGEST_LOOKED_UP / limit);
        return new Page(
                Stream.concat(cut(own, LONGEST_LOOKED_UP), cut(contents.entries(), longest))
                        .toList(),
                contents.next());
    }

    private static Stream<Entry> cut(List<StoredState.Entry> entries, int longest) {
        return entries.stream()
                .map(entry -> new Entry(
                        entry.key(),
                        entry.kind(),
                        entry.name() == null ? null : Labels.cut(entry.name(), longest),
                        entry.value() == null ? null : Labels.cut(entry.value(), longest),
                        textOf(entry.windowStart()),
                        textOf(entry.due())));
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
        List<StoredState.Entry> found = state.lookUp(bolt, key);
        int entries = found.size();
        List<String> lost = new ArrayList<>(found.stream()
                .flatMap(entry -> Stream.ofNullable(HOLDERS.get(entry.kind())))
                .toList());
        if (entries > lost.size()) {
            lost.add(0, Labels.count(entries - lost.size(), "value or pane", "values or panes"));
        }
        return new Preview(
                entries == 0
                        ? "'%s' holds nothing for the key %s.".formatted(bolt, Labels.ofValue(key))
                        : ("'%s' will lose what it holds for the key %s, in every replica: %s, with any timer."
                                        + " The key's next tuple starts from nothing. This cannot be undone. Marks and stored emits stay for their retention.")
                                .formatted(bolt, Labels.ofValue(key), String.join(" and ", lost)),
                entries);
    }
}
