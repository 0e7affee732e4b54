package dev.kedge.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.testbed.Loopback;
import dev.kedge.testbed.Scratch;
import java.net.URLEncoder;
import java.net.http.HttpResponse;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A Prometheus server that scrapes pods as their release's ServiceMonitor says, but more often. */
final class Prometheus implements AutoCloseable {
    private final Scratch directory = Scratch.create("kedge-prometheus-");
    private final Http api = new Http(Loopback.freePort());
    private final Program program;

    Prometheus(List<Pod> pods) {
        Release release = pods.get(0).release();
        JsonNode endpoint = release.spec("ServiceMonitor").requiredAt("/endpoints/0");
        JsonNode ports = release.object("Service", "shop-management").at("/spec/ports");
        String port = Release.named(ports, endpoint.get("port").asString())
                .get("targetPort")
                .asString();
        String config = """
                global: {scrape_interval: 3s}
                scrape_configs:
                  - job_name: shop
                    metrics_path: %s
                    relabel_configs: %s
                    static_configs: [{targets: %s, labels: {namespace: prod}}]
                """.formatted(
                endpoint.get("path"),
                endpoint.get("relabelings").toString().replace("targetLabel", "target_label"),
                pods.stream().map(pod -> '"' + pod.port(port).address() + '"').toList());
        program = new Program(List.of(
                "prometheus",
                "--config.file=" + Program.write(directory.resolve("prometheus.yaml"), config),
                "--storage.tsdb.path=" + directory.resolve("data"),
                "--web.listen-address=" + api.address()));
    }

    void assertAlive() {
        program.assertAlive();
    }

    /** The health of each target, followed by its error if it has one. */
    List<String> targets() {
        return JsonMapper.shared().readTree(api.get("/api/v1/targets").body()).findParents("lastError").stream()
                .map(target -> target.get("health").asString()
                        + target.get("lastError").asString())
                .toList();
    }

    /** The series of an instant query, without those whose value is NaN. */
    List<JsonNode> query(String expression) {
        HttpResponse<String> response = api.get("/api/v1/query?query=" + URLEncoder.encode(expression, UTF_8));
        assertThat(response.statusCode())
                .as("%s: %s", expression, response.body())
                .isEqualTo(200);
        return JsonMapper.shared()
                .readTree(response.body())
                .requiredAt("/data/result")
                .valueStream()
                .filter(series -> !series.at("/value/1").asString().equals("NaN"))
                .toList();
    }

    double value(String expression) {
        List<JsonNode> series = query(expression);
        assertThat(series).as(expression).hasSize(1);
        return Double.parseDouble(series.get(0).at("/value/1").asString());
    }

    List<String> labelValues(String selector, String label) {
        return query(selector).stream()
                .flatMap(series -> series.at("/metric/" + label).stringValueOpt().stream())
                .distinct()
                .toList();
    }

    @Override
    public void close() {
        program.close();
        directory.close();
    }
}
