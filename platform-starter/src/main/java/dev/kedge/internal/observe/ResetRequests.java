package dev.kedge.internal.observe;

import dev.kedge.internal.observe.Write.Preview;
import dev.kedge.internal.spi.Resets;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The request that resets a branch and replays it. */
final class ResetRequests {

    private final Resets resets;

    ResetRequests(@Nullable Resets resets) {
        if (resets == null) {
            throw new IllegalArgumentException("No bolt can be reset");
        }
        this.resets = resets;
    }

    Write start(Parameters parameters) {
        Instant since = parameters.time("since");
        List<String> bolts = parameters.list("bolts");
        if (since == null || bolts.isEmpty()) {
            throw new IllegalArgumentException("reset needs 'since' and 'bolts'");
        }
        return new Write(() -> describe(since, resets.preview(since, bolts)), () -> {
            Resets.Preview started = resets.start(since, bolts);
            return Map.of("emptied", started.emptied(), "spouts", started.spouts(), "records", started.records());
        });
    }

    private static Preview describe(Instant since, Resets.Preview reset) {
        String text = "These bolts will lose all their state, in every replica: %s. This cannot be undone."
                        .formatted(String.join(", ", reset.emptied()))
                + sentence(
                        "Since " + since + ", " + Labels.count(reset.records(), "record", "records")
                                + " will be read again, any with discarded letters among them, by these spouts, which take no new record until they have caught up",
                        reset.spouts())
                + sentence("These handlers will be called again, side effects included", reset.calledAgain())
                + sentence("These bolts only repeat what they emitted", reset.repeating())
                + sentence("These topics will be published to again", reset.topics());
        return new Preview(text, reset.emptied().size());
    }

    private static String sentence(String start, List<String> names) {
        return names.isEmpty() ? "" : '\n' + start + ": " + String.join(", ", names) + '.';
    }
}
