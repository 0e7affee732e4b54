package dev.kedge.internal.observe;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.kafka.autoconfigure.KafkaAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A Boot application with a web server on loopback. */
record WebApp(ConfigurableApplicationContext context, String actuator) implements AutoCloseable {

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private static final String SECURITY = "org.springframework.boot.security.autoconfigure.";

    /** Without security. */
    @EnableAutoConfiguration(
            excludeName = {
                SECURITY + "SecurityAutoConfiguration",
                SECURITY + "UserDetailsServiceAutoConfiguration",
                SECURITY + "ReactiveUserDetailsServiceAutoConfiguration",
                SECURITY + "actuate.web.reactive.ReactiveManagementWebSecurityAutoConfiguration",
                SECURITY + "actuate.web.servlet.ManagementWebSecurityAutoConfiguration",
                SECURITY + "web.reactive.ReactiveWebSecurityAutoConfiguration",
                SECURITY + "web.servlet.SecurityFilterAutoConfiguration",
                SECURITY + "web.servlet.ServletWebSecurityAutoConfiguration"
            })
    static final class Open {}

    /** With neither a broker nor a database. */
    @EnableAutoConfiguration(
            excludeName = "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration",
            exclude = KafkaAutoConfiguration.class)
    static final class Alone {}

    /** @param type servlet or reactive */
    static WebApp start(String type, Class<?> topology, String... properties) {
        return start(type, new SpringApplicationBuilder(topology, Open.class, Alone.class), properties);
    }

    /** @param topology with {@link Open}, {@link Alone} or both */
    static WebApp start(String type, SpringApplicationBuilder topology, String... properties) {
        ConfigurableApplicationContext context = topology.properties(
                        "kedge.name=shop",
                        "kedge.shutdown-timeout=100ms",
                        "kedge.retry.backoff=5ms",
                        "kedge.retry.max-backoff=50ms",
                        "management.endpoints.web.exposure.include=topology,health")
                .run(Stream.concat(
                                Stream.of(
                                        "spring.main.web-application-type=" + type,
                                        "spring.main.banner-mode=off",
                                        "server.shutdown=immediate"),
                                Stream.of(properties))
                        .map(property -> "--" + property)
                        .toArray(String[]::new));
        return new WebApp(
                context,
                context.getEnvironment()
                        .resolveRequiredPlaceholders("http://127.0.0.1:${local.management.port}"
                                + "${management.server.base-path:${server.servlet.context-path:}}"
                                + "${management.endpoints.web.base-path:/actuator}"));
    }

    ObservedApp.Script script() {
        return context.getBean(ObservedApp.Script.class);
    }

    HttpResponse<String> get(String path) {
        return send(HttpRequest.newBuilder(URI.create(actuator + path)));
    }

    JsonNode json(String path) {
        return JsonMapper.shared().readTree(get(path).body());
    }

    HttpResponse<String> post(String path, String json) {
        return send(HttpRequest.newBuilder(URI.create(actuator + path))
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(json)));
    }

    private static HttpResponse<String> send(HttpRequest.Builder request) {
        try {
            return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        context.close();
    }
}
