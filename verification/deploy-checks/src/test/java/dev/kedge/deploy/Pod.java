package dev.kedge.deploy;

import static dev.kedge.deploy.Release.named;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.kedge.testbed.Scratch;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Does a kubelet's part with buildah: runs the image that a release names, as its user, with its variables and volumes.
 * The network is this machine's. The root is not mounted read-only, but the user can write to no part of it.
 */
final class Pod implements AutoCloseable {
    private final Release release;
    private final Map<String, Map<String, String>> secrets;
    private final Scratch volumes = Scratch.create("kedge-pod-");
    private final String container;
    private final Program program;

    Pod(Release release, Map<String, Map<String, String>> secrets) {
        this.release = release;
        this.secrets = secrets;
        JsonNode spec = release.container();
        JsonNode user = release.pod().get("securityContext");
        String image = spec.get("image").asString();
        container = Program.run("buildah", "from", "--pull-never", image).strip();

        List<String> command = new ArrayList<>(List.of("buildah", "run", "--cap-drop=ALL"));
        command.add("--user=" + user.get("runAsUser") + ":" + user.get("runAsGroup"));
        spec.get("env")
                .forEach(variable -> command.add("--env=" + variable.get("name").asString() + "=" + value(variable)));
        spec.get("volumeMounts").forEach(mount -> command.add("--volume=" + bind(mount)));
        command.addAll(List.of(container, "--"));
        imageConfig(image).required("Entrypoint").forEach(word -> command.add(word.asString()));
        program = new Program(command);
    }

    static JsonNode imageConfig(String image) {
        return JsonMapper.shared()
                .readTree(Program.run("buildah", "inspect", "--type=image", image))
                .requiredAt("/OCIv1/config");
    }

    Release release() {
        return release;
    }

    Http port(String name) {
        return new Http(named(release.container().get("ports"), name)
                .get("containerPort")
                .asInt());
    }

    /** Waits for each probe to answer, in a kubelet's order. */
    void awaitProbes() {
        for (String probe : List.of("startupProbe", "readinessProbe", "livenessProbe")) {
            JsonNode request = release.container().required(probe).required("httpGet");
            Http port = port(request.get("port").asString());
            String path = request.get("path").asString();
            await().atMost(Duration.ofMinutes(4))
                    .pollInterval(Duration.ofMillis(250))
                    .failFast(program::assertAlive)
                    .untilAsserted(() -> assertThat(port.get(path).statusCode()).isNotEqualTo(503));
            assertThat(port.get(path).statusCode()).as("%s at %s", probe, path).isEqualTo(200);
        }
    }

    /** Sends SIGTERM to the JVM, and returns all that it printed. */
    String terminate() {
        List<ProcessHandle> jvms = program.descendants().stream()
                .filter(process -> process.info().command().orElse("").endsWith("/java"))
                .toList();
        assertThat(jvms).hasSize(1);
        jvms.get(0).destroy();
        assertThat(program.awaitExit()).as(program::toString).isEqualTo(128 + 15);
        return program.output();
    }

    @Override
    public void close() {
        program.close();
        Program.run("buildah", "rm", container);
        volumes.close();
    }

    private String value(JsonNode variable) {
        if (variable.has("value")) {
            return variable.get("value").asString();
        }
        JsonNode reference = variable.requiredAt("/valueFrom/secretKeyRef");
        return secret(reference.get("name"), reference.get("key"));
    }

    private String secret(JsonNode name, JsonNode key) {
        assertThat(secrets).containsKey(name.asString());
        assertThat(secrets.get(name.asString())).containsKey(key.asString());
        return secrets.get(name.asString()).get(key.asString());
    }

    private String bind(JsonNode mount) {
        JsonNode volume = named(release.pod().get("volumes"), mount.get("name").asString());
        Path directory = volumes.resolve(volume.get("name").asString());
        Program.run("mkdir", "--mode=777", directory.toString());
        if (volume.has("configMap")) {
            release.object("ConfigMap", volume.at("/configMap/name").asString())
                    .get("data")
                    .forEachEntry((file, text) -> Program.write(directory.resolve(file), text.asString()));
        } else if (volume.has("secret")) {
            JsonNode name = volume.at("/secret/secretName");
            JsonNode items = volume.at("/secret/items");
            if (items.isMissingNode()) {
                secrets.get(name.asString()).forEach((file, text) -> Program.write(directory.resolve(file), text));
            }
            items.forEach(item ->
                    Program.write(directory.resolve(item.get("path").asString()), secret(name, item.get("key"))));
        }
        return directory + ":" + mount.get("mountPath").asString()
                + (mount.path("readOnly").asBoolean(false) ? ":ro" : "");
    }
}
