package dev.kedge.benchmark.job.nexmark;

import dev.kedge.benchmark.job.Stopwatch;
import dev.kedge.benchmark.job.nexmark.Exchange.Message;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;

/** An engine's JVM, which takes one run after another and so stays warm. */
public final class Worker {

    private static final Duration LOOK_EVERY = Duration.ofMillis(50);

    private Worker() {}

    public interface Engine {

        /** Returns when every part is ready for its first record. The consumers must have the {@link StartGate}. */
        AutoCloseable start(Run run) throws Exception;
    }

    /** The whole of an engine's {@code main}. The JVM ends if a run fails. */
    @SuppressWarnings("CatchAndPrintStackTrace") // The runner shows the end of this JVM's output.
    public static void serve(String[] arguments, Engine engine) {
        Exchange exchange = new Exchange(Path.of(arguments[0]));
        try {
            while (true) {
                Run run = await(exchange, Message.START, Run.class);
                StartGate.shut();
                AutoCloseable running = engine.start(run);
                ManagementFactory.getMemoryMXBean().gc();
                StartGate.open();
                exchange.send(Message.STARTED, true);
                await(exchange, Message.STOP, Boolean.class);
                running.close();
                exchange.send(Message.STOPPED, StartGate.reading());
            }
        } catch (Throwable e) {
            e.printStackTrace();
            System.exit(1);
        }
    }

    private static <T> T await(Exchange exchange, Message message, Class<T> type) {
        while (!exchange.has(message)) {
            Stopwatch.sleep(LOOK_EVERY);
        }
        return exchange.take(message, type);
    }
}
