package dev.kedge.testbed;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A packaged Spring Boot application in a child JVM, serving HTTP on loopback with Actuator on the same port. */
public record BootProcess(ChildJvm jvm, URI address) implements AutoCloseable {
    private static final Duration START_TIMEOUT = Duration.ofMinutes(5);
    private static final Duration ANSWER_TIMEOUT = Duration.ofMinutes(1);
    private static final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    /** Returns at once; see {@link #awaitReady}. */
    public static BootProcess start(
            Path jar, int port, Map<String, String> properties, List<String> jvmOptions, Path logFile) {
        if (!Files.isRegularFile(jar)) {
            throw new IllegalStateException(jar + " does not exist. Build it with: mvn package");
        }
        List<String> arguments = new ArrayList<>(List.of("--server.address=" + Loopback.HOST, "--server.port=" + port));
        properties.forEach((name, value) -> arguments.add("--" + name + "=" + value));
        return new BootProcess(
                ChildJvm.startJar(logFile, jvmOptions, jar, arguments),
                URI.create("http://" + Loopback.HOST + ":" + port));
    }

    /** Waits for the readiness probe. */
    public BootProcess awaitReady() {
        jvm.awaitReady(START_TIMEOUT, this::isReady);
        return this;
    }

    public boolean isReady() {
        try {
            return get("/actuator/health/readiness").statusCode() == 200;
        } catch (UncheckedIOException notListening) {
            return false;
        }
    }

    public HttpResponse<String> get(String path) {
        return send(HttpRequest.newBuilder(address.resolve(path)));
    }

    public HttpResponse<String> post(String path, String json) {
        return send(HttpRequest.newBuilder(address.resolve(path))
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(json)));
    }

    private static HttpResponse<String> send(HttpRequest.Builder request) {
        try {
            return http.send(request.timeout(ANSWER_TIMEOUT).build(), HttpResponse.BodyHandlers.ofString());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    public Scrape scrape() {
        HttpResponse<String> response = get("/actuator/prometheus");
        if (response.statusCode() != 200) {
            throw new IllegalStateException(response.uri() + " answered with status " + response.statusCode());
        }
        return Scrape.parse(response.body());
    }

    @Override
    public void close() {
        jvm.close();
    }
}
