package dev.kedge.benchmark.runner;

import dev.kedge.benchmark.job.Figures;
import dev.kedge.benchmark.job.Metric;
import java.math.BigDecimal;
import java.math.MathContext;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Results as Markdown. */
final class Tables {

    private Tables() {}

    static String of(Workload workload, Results results) {
        StringBuilder text = new StringBuilder("### " + workload.title() + "\n\n");
        text.append(row("", workload.metrics().stream().map(Metric::heading)));
        text.append(row("---", workload.metrics().stream().map(metric -> "--:")));
        results.rows()
                .forEach((label, figures) ->
                        text.append(row(label, workload.metrics().stream().map(metric -> cell(figures, metric)))));
        String ratios = workload.comparisons().stream()
                .flatMap(
                        comparison -> comparison.outcomeIn(results).map(outcome -> ratio(comparison, outcome)).stream())
                .collect(Collectors.joining());
        if (!ratios.isEmpty()) {
            text.append("\nA ratio above 1 favours Kedge. Each peer is at the best of its settings above.\n")
                    .append("\n| | Against | In | Ratio | Where the work differs |\n|---|---|---|--:|---|\n")
                    .append(ratios);
        }
        return text.toString();
    }

    private static String ratio(Comparison comparison, Comparison.Outcome outcome) {
        return row(
                comparison.entry().label(),
                Stream.of(
                        outcome.peer().label(),
                        comparison.metric().heading(),
                        number(outcome.ratio()) + "×"
                                + range(
                                        outcome.range().getMin(),
                                        outcome.range().getMax()),
                        comparison.difference()));
    }

    private static String cell(Figures figures, Metric metric) {
        if (!figures.has(metric)) {
            return "";
        }
        return number(figures.median(metric)) + range(figures.least(metric), figures.most(metric));
    }

    private static String range(double least, double most) {
        return number(least).equals(number(most)) ? "" : " (" + number(least) + "–" + number(most) + ")";
    }

    private static String row(String first, Stream<String> rest) {
        return Stream.concat(Stream.of(first), rest).collect(Collectors.joining(" | ", "| ", " |\n"));
    }

    /** Three significant digits. */
    static String number(double value) {
        BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(3));
        DecimalFormat format = new DecimalFormat("#,##0.###", DecimalFormatSymbols.getInstance(Locale.ROOT));
        return rounded.doubleValue() >= 1e6 ? format.format(rounded.movePointLeft(6)) + " M" : format.format(rounded);
    }
}
