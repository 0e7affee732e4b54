package dev.kedge.benchmark.runner;

import dev.kedge.benchmark.job.nexmark.Query;
import dev.kedge.benchmark.runner.EngineJvm.Engine;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Each engine's rate for each query that it answered rightly. */
final class NexmarkRates {

    private final List<Query> queries;
    private final Map<Query, Map<Engine, Rate>> rates = new EnumMap<>(Query.class);

    /**
     * @param tail the seconds of the run that came after the engine had read its last event
     * @param results how many records it published, updates included
     */
    record Rate(double eventsPerSecond, double tail, long results) {}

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
                | Query | | Kedge, events/s | Flink, events/s | Ratio | Tail, s: Kedge; Flink | Results: Kedge; Flink |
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
            text.append("| %s | %s | %s | %s | %s | %s; %s | %s; %s |\n"
                    .formatted(
                            query.id(),
                            query.title(),
                            cell(kedge, Rate::eventsPerSecond),
                            cell(flink, Rate::eventsPerSecond),
                            ratio,
                            cell(kedge, Rate::tail),
                            cell(flink, Rate::tail),
                            cell(kedge, Rate::results),
                            cell(flink, Rate::results)));
        }
        if (ratios.size() == queries.size()) {
            double mean =
                    Math.exp(ratios.stream().mapToDouble(Math::log).average().orElseThrow());
            text.append("| | **Geometric mean** | | | **" + Tables.number(mean) + "×** | | |\n");
        }
        return text.toString();
    }

    private static String cell(@Nullable Rate rate, ToDoubleFunction<Rate> figure) {
        return rate == null ? "none" : Tables.number(figure.applyAsDouble(rate));
    }

    private Map<Engine, Rate> ratesOf(Query query) {
        return Objects.requireNonNull(rates.get(query));
    }
}
