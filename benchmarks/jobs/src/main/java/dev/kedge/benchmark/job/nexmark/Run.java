package dev.kedge.benchmark.job.nexmark;

import dev.kedge.benchmark.job.Trial;
import java.util.List;
import java.util.Map;

/**
 * Queries that an engine is to run together, in one application or job.
 *
 * @param properties as in a trial
 */
public record Run(List<Query> queries, Trial.Servers servers, Map<String, String> properties) {

    public String resultsTopic(Query query) {
        return servers.resultsTopic() + '-' + query.id();
    }
}
