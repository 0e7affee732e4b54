package dev.kedge.benchmark.runner;

import dev.kedge.benchmark.job.nexmark.Query;
import dev.kedge.benchmark.runner.EngineJvm.Engine;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Each engine's rate for each query that it answered rightly. */
final class NexmarkRates {

    private final List<Query> queries;
    private final Map<Query, Map<Engine, Rate>> rates = new EnumMap<>(Query.class);

    /** @param results how many records the engine published, updates included */
    record Rate(double eventsPerSecond, long results) {}

    NexmarkRates(List<Query> queries) {
        this.queries = queries;
        queries.forEach(query -> rates.put(query, new EnumMap<>(Engine.class)));
    }

    void add(Query query, Engine engine, Rate rate) {
        ratesOf(query).put(engine, rate);
    }

    /** It has a mean only if every query has a ratio, so that a failure cannot raise it. */
    String toMarkdown() {
        StringBuilder text = new StringBuilder("""
                | Query | | Kedge, events/s | Flink, events/s | Ratio | Kedge's results | Flink's results |
                |---|---|--:|--:|--:|--:|--:|
                """);
        List<Double> ratios = new ArrayList<>();
        for (Query query : queries) {
            Rate kedge = ratesOf(query).get(Engine.KEDGE);
            Rate flink = ratesOf(query).get(Engine.FLINK);
            String ratio = "";
            if (kedge != null && flink != null) {
                ratios.add(kedge.eventsPerSecond / flink.eventsPerSecond);
                ratio = Tables.number(kedge.eventsPerSecond / flink.eventsPerSecond) + "×";
            }
            text.append("| %s | %s | %s | %s | %s | %s | %s |\n"
                    .formatted(
                            query.id(),
                            query.title(),
                            kedge == null ? "" : Tables.number(kedge.eventsPerSecond),
                            flink == null ? "" : Tables.number(flink.eventsPerSecond),
                            ratio,
                            kedge == null ? "" : Tables.number((double) kedge.results),
                            flink == null ? "" : Tables.number((double) flink.results)));
        }
        if (ratios.size() == queries.size()) {
            double mean =
                    Math.exp(ratios.stream().mapToDouble(Math::log).average().orElseThrow());
            text.append("| | **Geometric mean** | | | **" + Tables.number(mean) + "×** | | |\n");
        }
        return text.toString();
    }

    private Map<Engine, Rate> ratesOf(Query query) {
        return Objects.requireNonNull(rates.get(query));
    }
}
