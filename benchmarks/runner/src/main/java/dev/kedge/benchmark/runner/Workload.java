package dev.kedge.benchmark.runner;

import dev.kedge.benchmark.job.Job;
import dev.kedge.benchmark.job.Metric;
import java.util.List;

/**
 * One job, and the contenders that are compared on it.
 *
 * @param metrics the table's columns, of which the first is also charted
 */
record Workload(
        String name,
        String title,
        Job.Kind job,
        List<Metric> metrics,
        List<Entry> entries,
        List<Comparison> comparisons) {

    boolean isAgainstPeers() {
        return entries.stream().anyMatch(entry -> entry.program() != Entry.Program.KEDGE);
    }
}
