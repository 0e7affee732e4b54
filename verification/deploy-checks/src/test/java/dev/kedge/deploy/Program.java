package dev.kedge.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A child process, with its output in files under {@code target/logs}. Closing it kills it and its descendants. */
final class Program implements AutoCloseable {
    private static final Path LOGS = Path.of("verification/deploy-checks/target/logs");

    private final List<String> command;
    private final Path out;
    private final Path err;
    private final Process process;

    Program(List<String> command) {
        this.command = command;
        try {
            String name = Path.of(command.get(0)).getFileName() + "-";
            out = Files.createTempFile(Files.createDirectories(LOGS), name, ".out");
            err = Path.of(out + ".err");
            process = new ProcessBuilder(command)
                    .redirectOutput(out.toFile())
                    .redirectError(err.toFile())
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Runs a command that must succeed, and returns its standard output. */
    static String run(String... command) {
        return new Program(List.of(command)).awaitSuccess();
    }

    String awaitSuccess() {
        assertThat(awaitExit()).as(this::toString).isZero();
        return read(out);
    }

    int awaitExit() {
        try {
            return process.onExit().orTimeout(3, TimeUnit.MINUTES).join().exitValue();
        } finally {
            close();
        }
    }

    void assertAlive() {
        assertThat(process.isAlive()).as(this::toString).isTrue();
    }

    List<ProcessHandle> descendants() {
        return process.descendants().toList();
    }

    String output() {
        return read(out) + read(err);
    }

    static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Writes a file for a program to read, and returns its path. */
    static String write(Path file, String text) {
        try {
            Files.createDirectories(file.getParent());
            return Files.writeString(file, text).toString();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        if (process.isAlive()) {
            descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly().onExit().join();
        }
    }

    @Override
    public String toString() {
        return command + " printed:\n" + output();
    }
}
