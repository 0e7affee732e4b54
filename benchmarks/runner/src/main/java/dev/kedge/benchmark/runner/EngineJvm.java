package dev.kedge.benchmark.runner;

import dev.kedge.benchmark.job.nexmark.Exchange;
import dev.kedge.benchmark.job.nexmark.Exchange.Message;
import dev.kedge.benchmark.job.nexmark.Run;
import dev.kedge.benchmark.job.nexmark.StartGate;
import dev.kedge.testbed.ChildJvm;
import dev.kedge.testbed.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** The runner's end of a Nexmark worker. Each wait throws, with the end of the JVM's output, if that has ended. */
final class EngineJvm implements AutoCloseable {

    private static final Duration PATIENCE = Duration.ofHours(1);

    enum Engine {
        KEDGE("Kedge", Entry.Program.KEDGE, "dev.kedge.benchmark.kedge.nexmark.NexmarkOnKedge"),
        FLINK("Flink", Entry.Program.FLINK, "dev.kedge.benchmark.flink.NexmarkOnFlink");

        final String label;
        final Entry.Program program;
        private final String mainClass;

        Engine(String label, Entry.Program program, String mainClass) {
            this.label = label;
            this.program = program;
            this.mainClass = mainClass;
        }
    }

    private final Engine engine;
    private final Scratch temporary = Scratch.create("kedge-benchmark-");
    private final Exchange exchange = new Exchange(temporary.path());
    private final ChildJvm jvm;

    /** @param directory gets its output */
    EngineJvm(Engine engine, Launcher launcher, List<String> flags, Path directory) throws IOException {
        this.engine = engine;
        jvm = launcher.start(engine.program, engine.mainClass, flags, temporary.path(), directory, temporary.path());
    }

    Engine engine() {
        return engine;
    }

    void start(Run run) {
        exchange.send(Message.START, run);
    }

    void awaitStarted() {
        await(Message.STARTED, Boolean.class);
    }

    /** Kedge drains, and Flink runs to the end of the topic. */
    StartGate.Reading stop() {
        exchange.send(Message.STOP, true);
        return await(Message.STOPPED, StartGate.Reading.class);
    }

    boolean isAlive() {
        return jvm.isAlive();
    }

    Path logFile() {
        return jvm.logFile();
    }

    /** Sends SIGKILL. */
    void kill() {
        jvm.kill();
    }

    private <T> T await(Message message, Class<T> type) {
        jvm.awaitReady(PATIENCE, () -> exchange.has(message));
        return exchange.take(message, type);
    }

    /** Gently, so that a flight recording is written. */
    @Override
    public void close() {
        try (temporary) {
            jvm.terminate(Duration.ofMinutes(1));
        }
    }
}
