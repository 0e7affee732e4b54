package dev.kedge.benchmark.runner;

import dev.kedge.benchmark.job.Metric;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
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

    /**
     * @param ratio of the pooled medians; above 1, it favours Kedge
     * @param range of that ratio, over every pairing of one of Kedge's JVMs with one of the peer's
     */
    record Outcome(Entry peer, double ratio, DoubleSummaryStatistics range) {}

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
                        metric.advantage(ours, results.median(peer, metric).orElseThrow()),
                        rangeIn(results, peer)))
                .min(Comparator.comparingDouble(Outcome::ratio))
                // In a very short run, the CPU time can read as zero.
                .filter(best -> Double.isFinite(best.ratio())
                        && Double.isFinite(best.range().getSum()));
    }

    private DoubleSummaryStatistics rangeIn(Results results, Entry peer) {
        return results.medians(entry, metric).stream()
                .flatMapToDouble(ours ->
                        results.medians(peer, metric).stream().mapToDouble(theirs -> metric.advantage(ours, theirs)))
                .summaryStatistics();
    }
}
