package dev.kedge.internal.observe;

import static dev.kedge.internal.observe.ObservedApp.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.NonRetryableException;
import dev.kedge.Pane;
import dev.kedge.Publish;
import dev.kedge.Read;
import dev.kedge.Spout;
import dev.kedge.State;
import dev.kedge.TopologyOperations;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.testbed.KafkaBroker;
import dev.kedge.testbed.Scrape;
import dev.kedge.testbed.Topics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Leaves its scrape in target/metrics.prom, which CI gives to promtool. */
class MetricsReferenceTest {

    private static final Pattern ROW = Pattern.compile("(?m)^\\| `(kedge_\\w+)` \\| (\\w+) \\|([^|]*)\\|");
    private static final Pattern TYPE = Pattern.compile("(?m)^# TYPE (kedge_\\w+) (\\w+)$");

    record Metric(String type, Set<String> tags) {}

    @Spout(name = "in", topics = "${kedge.name}-in")
    @Publish(topic = "${kedge.name}-out", exactlyOnce = true)
    static final class In {
        @Read
        String read(String value) {
            if (value.equals("bad")) {
                throw new NonRetryableException("Not a word");
            }
            return value;
        }
    }

    @Bolt("count")
    @Windowed(size = "1m")
    static final class Count {
        @Input(from = "in", groupBy = "value")
        void add(String value, State<Long> count) {
            count.set(count.orElse(0L) + 1);
        }

        @WindowEnd
        Long close(Pane<String, Long> pane) {
            return pane.value();
        }
    }

    private static Map<String, Metric> documented() throws IOException {
        return ROW.matcher(Files.readString(Path.of("..", "docs", "metrics.md")))
                .results()
                .collect(Collectors.toMap(
                        row -> row.group(1),
                        row -> new Metric(
                                row.group(2),
                                Pattern.compile("\\w+")
                                        .matcher(row.group(3).replace("edge", "component source stream"))
                                        .results()
                                        .map(tag -> tag.group())
                                        .collect(Collectors.toSet()))));
    }

    /** Without the maximum that Micrometer adds to each histogram. */
    private static Map<String, Metric> registered(String text) {
        Scrape scrape = Scrape.parse(text);
        Map<String, Metric> metrics = new TreeMap<>();
        TYPE.matcher(text)
                .results()
                .filter(line -> !line.group(1).endsWith("_max"))
                .forEach(line -> {
                    boolean plain = List.of("counter", "gauge").contains(line.group(2));
                    Scrape.Sample sample = scrape.select(line.group(1) + (plain ? "" : "_count"))
                            .get(0);
                    metrics.put(
                            line.group(1),
                            new Metric(
                                    line.group(2), new TreeSet<>(sample.labels().keySet())));
                });
        return metrics;
    }

    private static void awaitWaiting(PrometheusMeterRegistry registry, String name, double letters) {
        soon().untilAsserted(() -> assertThat(Scrape.parse(registry.scrape()).select("kedge_dead_letters_waiting"))
                .extracting(sample -> Map.entry(sample.labels().get("spout"), sample.value()))
                .containsExactlyInAnyOrder(
                        Map.entry("in", letters),
                        Map.entry("__hop.count", 0.0),
                        Map.entry("__due.count", 0.0),
                        Map.entry("__publish-" + name + "-out", 0.0)));
    }

    @Test
    void beforeAnyRecordEveryDocumentedMetricAndNoOtherIsThereAndAHopCountsItsEdgeOnce() {
        Topics topics = KafkaBroker.shared().topics();
        String name = Topics.uniqueName("metered");
        String in = topics.create(name + "-in", 1);
        PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

        ObservedApp.runner(KafkaBroker.shared(), name)
                .withUserConfiguration(In.class, Count.class)
                .withBean(PrometheusMeterRegistry.class, () -> registry)
                .withPropertyValues("kedge.distributed=true")
                .run(context -> {
                    soon().until(() -> registry.scrape().contains("kedge_source_lag{"));
                    String text = registry.scrape();
                    Files.writeString(Path.of("target", "metrics.prom"), text);
                    assertThat(registered(text)).containsExactlyInAnyOrderEntriesOf(documented());

                    topics.send(in, "key", "word");
                    soon().untilAsserted(() -> {
                        Scrape scrape = Scrape.parse(registry.scrape());
                        assertThat(scrape.sum("kedge_trees_total", "spout", "in"))
                                .isEqualTo(1);
                        assertThat(scrape.sum("kedge_trees_total", "spout", "__hop.count"))
                                .isEqualTo(1);
                        assertThat(scrape.sum("kedge_tuples_acked_total", "component", "count", "source", "in"))
                                .isEqualTo(1);
                        assertThat(scrape.sum("kedge_hop_tuple_size_bytes_count", "component", "count", "source", "in"))
                                .isEqualTo(1);
                        assertThat(List.of(
                                        "kedge_state_read_seconds_count",
                                        "kedge_state_read_seconds_sum",
                                        "kedge_state_commit_seconds_count",
                                        "kedge_state_commit_seconds_sum",
                                        "kedge_state_commit_tuples_total",
                                        "kedge_state_commit_values_total",
                                        "kedge_state_cache_misses_total"))
                                .allSatisfy(metric -> assertThat(scrape.sum(metric, "component", "count"))
                                        .as(metric)
                                        .isPositive());
                        assertThat(scrape.sum("kedge_watermark_lag_seconds", "component", "count"))
                                .isBetween(0.0, 600.0);
                        assertThat(scrape.sum("kedge_outbox_published_total", "topic", name + "-out"))
                                .isEqualTo(1);
                        assertThat(scrape.sum("kedge_outbox_records", "topic", name + "-out"))
                                .isZero();
                    });

                    topics.send(in, "key", "bad");
                    awaitWaiting(registry, name, 1);
                    context.getBean(TopologyOperations.class).discardDeadLetters("in", letter -> true);
                    awaitWaiting(registry, name, 0);
                });
    }
}
