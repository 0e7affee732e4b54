package dev.kedge.internal.observe;

import dev.kedge.Letter;
import dev.kedge.TopologyOperations;
import dev.kedge.internal.engine.Engine;
import dev.kedge.internal.observe.Write.Preview;
import dev.kedge.internal.spi.Reruns;
import dev.kedge.internal.spi.WaitingLetters;
import java.time.Instant;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The requests that list, replay and discard dead letters. */
final class LetterRequests {

    /** Bounds the time of one request for a page, however few letters pass its filter. */
    private static final int MOST_SCANNED = 100_000;

    /**
     * The answer of {@code topology/dead-letters}.
     *
     * @param scanned how many waiting letters were looked at
     * @param next the {@code after} of the next page. A page may be short, or empty, and still have one
     */
    public record Page(
            List<LetterReport> letters,
            int scanned,
            @Nullable String next) {}

    private final Engine engine;
    private final TopologyOperations operations;
    private final Repairs repairs;
    private final boolean valuesShown;

    LetterRequests(Engine engine, TopologyOperations operations, Repairs repairs, boolean valuesShown) {
        this.engine = engine;
        this.operations = operations;
        this.repairs = repairs;
        this.valuesShown = valuesShown;
    }

    Page read(Parameters parameters) {
        String spout = spoutOf(parameters);
        LetterFilter filter = LetterFilter.of(parameters, valuesShown);
        String after = parameters.optional("after");
        int limit = parameters.limit();
        parameters.refuseOthers();
        WaitingLetters waiting = repairs.letters();
        if (waiting == null) {
            return new Page(List.of(), 0, null);
        }
        WaitingLetters.Page page = waiting.page(spout, after, filter, limit, MOST_SCANNED);
        return new Page(
                page.letters().stream()
                        .map(letter -> LetterReport.of(letter, valuesShown))
                        .toList(),
                page.scanned(),
                page.next());
    }

    Write replay(Parameters parameters) {
        String spout = spoutOf(parameters);
        LetterFilter filter = LetterFilter.of(parameters, valuesShown);
        List<String> runAgain = parameters.list("runAgain");
        String fate = "sent through the topology again."
                + (runAgain.isEmpty()
                        ? ""
                        : " These bolts will be called anew for each, side effects included: "
                                + String.join(", ", runAgain) + ".");
        return new Write(
                () -> {
                    requireRerunnable(spout, runAgain);
                    return preview(spout, filter, fate);
                },
                () -> {
                    long replayed = filter.passesAll() && runAgain.isEmpty()
                            ? operations.replayDeadLetters(spout)
                            : operations.replayDeadLetters(spout, filter, runAgain.toArray(String[]::new));
                    return Map.of("spout", spout, "replayed", replayed);
                });
    }

    private void requireRerunnable(String spout, List<String> bolts) {
        if (bolts.isEmpty()) {
            return;
        }
        Reruns reruns = repairs.reruns();
        if (reruns == null) {
            throw new IllegalArgumentException(bolts + " cannot be run again, since this application keeps no state");
        }
        reruns.prepare(spout, bolts);
    }

    Write discard(Parameters parameters) {
        String spout = spoutOf(parameters);
        LetterFilter filter = LetterFilter.of(parameters, valuesShown);
        return new Write(
                () -> preview(spout, filter, "discarded for good. The topic keeps the records until they expire."),
                () -> Map.of("spout", spout, "discarded", operations.discardDeadLetters(spout, filter)));
    }

    /** Bounds the write by the time of the last letter counted, since more may arrive before it is confirmed. */
    private Preview preview(String spout, LetterFilter filter, String fate) {
        LongSummaryStatistics times;
        try (Stream<Letter> letters = operations.deadLetters(spout)) {
            times = letters.filter(filter)
                    .limit(
                            filter.ids().isEmpty()
                                    ? Long.MAX_VALUE
                                    : filter.ids().size())
                    .mapToLong(letter -> letter.time().toEpochMilli())
                    .summaryStatistics();
        }
        if (times.getCount() == 0) {
            return new Preview(
                    "No %sdead letter of '%s' waits.".formatted(filter.passesAll() ? "" : "such ", spout), 0);
        }
        return new Preview(
                "%s of '%s' will be %s"
                        .formatted(Labels.count(times.getCount(), "dead letter", "dead letters"), spout, fate),
                times.getCount(),
                Map.of("before", Instant.ofEpochMilli(times.getMax() + 1).toString()));
    }

    private String spoutOf(Parameters parameters) {
        String name = parameters.required("spout");
        WaitingLetters waiting = repairs.letters();
        // The sink of an outbox has letters too.
        return waiting != null && waiting.spouts().contains(name)
                ? name
                : engine.spout(name).name();
    }
}
