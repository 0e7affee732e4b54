package dev.kedge.internal.state;

import dev.kedge.Pane;
import dev.kedge.internal.engine.Step;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Withholds one bolt's sessions and unmatched tuples that a reset's time may have cut short. Fixed windows that it cuts
 * begin closed. These cannot: a session must go on taking its tuples, lest the rest pass for a whole one, and a tuple
 * must still find its later partners. Thread-safe.
 */
public final class CutShortResults {

    private final TimeRules rules;
    private final long inputsFrom;
    private final @Nullable RecentTrouble lackedBelow;

    private CutShortResults(TimeRules rules, long inputsFrom, @Nullable RecentTrouble lackedBelow) {
        this.rules = rules;
        this.inputsFrom = inputsFrom;
        this.lackedBelow = lackedBelow;
    }

    /**
     * Empty if the bolt has nothing to withhold.
     *
     * @param timed the rules of the bolts that have any
     */
    public static Optional<CutShortResults> of(Storage storage, String bolt, Map<String, TimeRules> timed) {
        Long from = storage.generationOf(bolt).inputsFrom();
        TimeRules rules = timed.get(bolt);
        if (from == null || rules == null || rules instanceof Windows) {
            return Optional.empty();
        }
        List<String> below = timed.keySet().stream()
                .filter(other -> !other.equals(bolt)
                        && storage.topology().namesAbove(other).contains(bolt))
                .sorted()
                .toList();
        String sentence =
                ("'%s' has withheld a session that its reset may have cut short, and that went on past %s. The results"
                                + " of %s for the time when it ended lack it. To have them whole, reset again from an earlier time.")
                        .formatted(bolt, Instant.ofEpochMilli(resultsFrom(rules, from)), below);
        return Optional.of(new CutShortResults(
                rules, from, below.isEmpty() ? null : new RecentTrouble(storage.scheduler(), sentence)));
    }

    /**
     * The event time from which a bolt sends all its results, if it has all its inputs from another. A session has no
     * longest length, so one that lasts longer is a {@link #trouble}.
     */
    static long resultsFrom(TimeRules rules, long inputsFrom) {
        if (rules instanceof Sessions sessions) {
            return inputsFrom + 2 * sessions.gap();
        }
        return rules instanceof IntervalJoin join ? inputsFrom + 2 * join.within() : rules.closesAt(inputsFrom - 1);
    }

    /** The step that takes the bolt's panes, which then acks those that are withheld without a call. */
    public Step guard(Step closer) {
        return call -> withholds((Pane<?, ?>) call.payload()) ? null : closer.run(call);
    }

    private boolean withholds(Pane<?, ?> pane) {
        long start = pane.start().toEpochMilli();
        if (!(rules instanceof Sessions sessions)) {
            // A pair is right whatever else is missing. The pane of a tuple with no partner starts "within" after it.
            return start < resultsFrom(rules, inputsFrom)
                    && pane.value() instanceof Parts sides
                    && sides.values().stream().anyMatch(Objects::isNull);
        }
        boolean cut = start < inputsFrom + sessions.gap();
        if (cut && lackedBelow != null && pane.end().toEpochMilli() > resultsFrom(rules, inputsFrom)) {
            lackedBelow.occurred();
        }
        return cut;
    }

    public Optional<String> trouble() {
        return Optional.ofNullable(lackedBelow).flatMap(RecentTrouble::trouble);
    }
}
