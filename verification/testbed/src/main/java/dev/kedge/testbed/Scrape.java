package dev.kedge.testbed;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One reading of a Prometheus endpoint. */
public record Scrape(List<Sample> samples) {
    private static final Pattern SAMPLE = Pattern.compile("([\\w:]+)(?:\\{(.*?)})? (\\S+)(?: #.*)?");
    private static final Pattern LABEL = Pattern.compile("(\\w+)=\"((?:[^\"\\\\]|\\\\.)*+)\"");

    /** Label values keep their escapes. */
    public record Sample(String name, Map<String, String> labels, double value) {}

    public static Scrape parse(String text) {
        return new Scrape(text.lines()
                .map(SAMPLE::matcher)
                .filter(Matcher::matches)
                .map(line -> new Sample(line.group(1), labels(line), number(line.group(3))))
                .toList());
    }

    /** Reads a value or a bucket's bound, which may be {@code +Inf}. */
    public static double number(String text) {
        return Double.parseDouble(text.replace("Inf", "Infinity"));
    }

    /** The samples of a metric that have all the given labels, which alternate between name and value. */
    public List<Sample> select(String name, String... labels) {
        Map<String, String> wanted = new HashMap<>();
        for (int i = 0; i < labels.length; i += 2) {
            wanted.put(labels[i], labels[i + 1]);
        }
        return samples.stream()
                .filter(sample -> sample.name().equals(name))
                .filter(sample -> sample.labels().entrySet().containsAll(wanted.entrySet()))
                .toList();
    }

    /** The sum over {@link #select}. */
    public double sum(String name, String... labels) {
        return select(name, labels).stream().mapToDouble(Sample::value).sum();
    }

    private static Map<String, String> labels(Matcher line) {
        Map<String, String> labels = new HashMap<>();
        if (line.group(2) != null) {
            LABEL.matcher(line.group(2)).results().forEach(label -> labels.put(label.group(1), label.group(2)));
        }
        return labels;
    }
}
