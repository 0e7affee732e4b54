package dev.kedge.benchmark.runner;

import dev.kedge.benchmark.job.Metric;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One of Kedge's entries against a peer, at whichever of the peer's settings did best in the same run.
 *
 * @param settings the peer's entries
 * @param difference where the two do different work
 */
record Comparison(Metric metric, Entry entry, List<Entry> settings, String difference) {

    /** @param ratio of the medians; above 1, it favours Kedge */
    record Outcome(Entry peer, double ratio) {}

    /** Empty unless every entry has run, since a setting that is missing might have been the best. */
    Optional<Outcome> outcomeIn(Results results) {
        if (Stream.concat(Stream.of(entry), settings.stream())
                .anyMatch(each -> results.median(each, metric).isEmpty())) {
            return Optional.empty();
        }
        double ours = results.median(entry, metric).orElseThrow();
        return settings.stream()
                .map(peer -> new Outcome(
                        peer,
                        metric.advantage(ours, results.median(peer, metric).orElseThrow())))
                .min(Comparator.comparingDouble(Outcome::ratio))
                // In a very short run, the CPU time can read as zero.
                .filter(best -> Double.isFinite(best.ratio()));
    }
}
