package dev.kedge.benchmark.job.nexmark;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import tools.jackson.databind.json.JsonMapper;

/** The directory through which the runner and a {@link Worker} talk. Each message is a file, until it is taken. */
public record Exchange(Path directory) {

    private static final JsonMapper JSON = new JsonMapper();

    public enum Message {
        /** With the {@link Run}. */
        START,
        STARTED,
        STOP,
        /** With the {@link StartGate.Reading}. */
        STOPPED
    }

    public void send(Message message, Object body) {
        Path draft = directory.resolve(message + ".draft");
        JSON.writeValue(draft, body);
        try {
            Files.move(draft, fileOf(message), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public boolean has(Message message) {
        return Files.exists(fileOf(message));
    }

    public <T> T take(Message message, Class<T> type) {
        T body = JSON.readValue(fileOf(message), type);
        try {
            Files.delete(fileOf(message));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return body;
    }

    private Path fileOf(Message message) {
        return directory.resolve(message.name());
    }
}
