package dev.kedge.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** A JVM started by this one, with its output appended to a file. It is killed when this JVM exits. */
public final class ChildJvm implements AutoCloseable {
    /** Options that trade peak speed for a quick start. */
    public static final List<String> QUICK_START = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xms128m");

    private static final int TAIL_CHARS = 6000;
    private static final Set<ChildJvm> running = ConcurrentHashMap.newKeySet();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> running.forEach(ChildJvm::kill), "kill-child-jvms"));
    }

    private final Process process;
    private final Path logFile;

    private ChildJvm(Process process, Path logFile) {
        this.process = process;
        this.logFile = logFile;
    }

    /** Runs {@code main} on this JVM's class path. */
    public static ChildJvm startMain(Path logFile, List<String> jvmOptions, Class<?> main, List<String> arguments) {
        return start(
                logFile, jvmOptions, List.of("-cp", System.getProperty("java.class.path"), main.getName()), arguments);
    }

    public static ChildJvm startJar(Path logFile, List<String> jvmOptions, Path jar, List<String> arguments) {
        return start(logFile, jvmOptions, List.of("-jar", jar.toString()), arguments);
    }

    /** Runs this JVM's {@code java} with the three lists as its command line. */
    public static ChildJvm start(Path logFile, List<String> jvmOptions, List<String> program, List<String> arguments) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(jvmOptions);
        command.addAll(program);
        command.addAll(arguments);
        try {
            Files.createDirectories(logFile.toAbsolutePath().getParent());
            Process process = new ProcessBuilder(command)
                    .redirectErrorStream(true)
                    .redirectOutput(Redirect.appendTo(logFile.toFile()))
                    .start();
            ChildJvm child = new ChildJvm(process, logFile);
            running.add(child);
            return child;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Waits until {@code ready}. Kills the process and throws, with the end of its log, if it exits or is too slow. */
    public void awaitReady(Duration timeout, BooleanSupplier ready) {
        long deadline = System.nanoTime() + timeout.toNanos();
        while (!ready.getAsBoolean()) {
            if (!process.isAlive()) {
                throw failure("exited with status " + process.exitValue());
            }
            if (System.nanoTime() - deadline > 0) {
                kill();
                throw failure("was not ready within " + timeout);
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
        }
    }

    /** Waits for the process to end and returns its status. Kills it and throws if it does not. */
    public int awaitExit(Duration timeout) {
        try {
            if (!process.waitFor(timeout.toMillis(), TimeUnit.MILLISECONDS)) {
                throw failure("did not exit within " + timeout);
            }
            return process.exitValue();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        } finally {
            kill();
        }
    }

    /** Sends SIGTERM, waits for the process to end and returns its status. */
    public int terminate(Duration timeout) {
        // Through the handle, which leaves standard input open: a child may take its closing for our death.
        process.toHandle().destroy();
        return awaitExit(timeout);
    }

    /** Sends SIGKILL to the process and to all that it started, and waits for the process to end. */
    public void kill() {
        // Listed first, since an orphan is no longer a descendant.
        List<ProcessHandle> descendants =
                process.isAlive() ? process.descendants().toList() : List.of();
        process.destroyForcibly().onExit().join();
        descendants.forEach(ProcessHandle::destroyForcibly);
        running.remove(this);
    }

    /** Sends SIGSTOP. */
    public void freeze() {
        signal("STOP");
    }

    /** Sends SIGCONT. */
    public void thaw() {
        signal("CONT");
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    public long pid() {
        return process.pid();
    }

    public Path logFile() {
        return logFile;
    }

    public String log() {
        try {
            return new String(Files.readAllBytes(logFile), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public String logTail() {
        String log = log();
        return log.substring(Math.max(0, log.length() - TAIL_CHARS));
    }

    @Override
    public void close() {
        kill();
    }

    private void signal(String name) {
        // The shell's own kill, since a slim image has no such program.
        Commands.run(List.of("sh", "-c", "kill -" + name + " " + process.pid()));
    }

    private IllegalStateException failure(String what) {
        return new IllegalStateException(
                "Process " + process.pid() + " " + what + ". " + logFile + " ends with:\n" + logTail());
    }
}
