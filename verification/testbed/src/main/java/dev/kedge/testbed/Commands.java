package dev.kedge.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;

/** Runs a short program to its end. */
final class Commands {
    private Commands() {}

    static void run(List<String> command) {
        run(new ProcessBuilder(command));
    }

    /** Throws, with the program's output, unless it succeeds. */
    static void run(ProcessBuilder command) {
        try {
            Process process = command.redirectErrorStream(true).start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            int status = process.onExit().join().exitValue();
            if (status != 0) {
                throw new IllegalStateException(command.command() + " ended with status " + status + ":\n" + output);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
