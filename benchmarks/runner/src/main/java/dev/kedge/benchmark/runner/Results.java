package dev.kedge.benchmark.runner;

import dev.kedge.benchmark.job.Figures;
import dev.kedge.benchmark.job.Metric;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import tools.jackson.databind.json.JsonMapper;

/**
 * One run of one workload.
 *
 * @param conditions when, where and how it ran
 * @param jvms by the entry's label, in the order in which they ran; one that failed is left out
 */
record Results(String conditions, Map<String, List<Figures>> jvms) {

    private static final JsonMapper JSON = new JsonMapper();

    static Results none(String conditions) {
        return new Results(conditions, new LinkedHashMap<>());
    }

    static Optional<Results> read(Path file) {
        return Optional.of(file).filter(Files::exists).map(found -> JSON.readValue(found, Results.class));
    }

    void writeTo(Path file) {
        JSON.writeValue(file, this);
    }

    void add(Entry entry, Figures figures) {
        jvms.computeIfAbsent(entry.label(), first -> new ArrayList<>()).add(figures);
    }

    /** Each entry's JVMs, pooled. */
    Map<String, Figures> rows() {
        Map<String, Figures> rows = new LinkedHashMap<>();
        jvms.forEach((label, all) -> all.forEach(rows.computeIfAbsent(label, first -> Figures.empty())::addAll));
        return rows;
    }

    /** One for each of the entry's JVMs. */
    List<Double> medians(Entry entry, Metric metric) {
        return jvms.getOrDefault(entry.label(), List.of()).stream()
                .filter(figures -> figures.has(metric))
                .map(figures -> figures.median(metric))
                .toList();
    }

    OptionalDouble median(Entry entry, Metric metric) {
        Figures figures = rows().get(entry.label());
        return figures != null && figures.has(metric)
                ? OptionalDouble.of(figures.median(metric))
                : OptionalDouble.empty();
    }
}
