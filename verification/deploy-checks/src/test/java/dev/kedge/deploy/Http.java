package dev.kedge.deploy;

import static dev.kedge.testbed.Loopback.HOST;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;

/** A port on loopback. */
record Http(int port) {
    private static final HttpClient client = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    String address() {
        return HOST + ":" + port;
    }

    /** No answer is a failed assertion, which a wait tries again. */
    HttpResponse<String> get(String path) {
        URI uri = URI.create("http://" + address() + path);
        try {
            return client.send(
                    HttpRequest.newBuilder(uri).timeout(Duration.ofMinutes(1)).build(),
                    HttpResponse.BodyHandlers.ofString());
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(uri + " did not answer", e);
        }
    }
}
