package dev.kedge.internal.window;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Bolt;
import dev.kedge.Grouping;
import dev.kedge.Input;
import dev.kedge.Source;
import dev.kedge.SourceEmitter;
import dev.kedge.Spout;
import dev.kedge.StateMap;
import dev.kedge.autoconfigure.KedgeAutoConfiguration;
import dev.kedge.autoconfigure.KedgeStateAutoConfiguration;
import dev.kedge.testbed.ChildJvm;
import dev.kedge.testbed.PostgresServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;

/** The heap does not hold a key's map. Sessions, slices and a join's tuples are in such maps too. */
@EnabledIf("dev.kedge.testbed.PostgresServer#available")
@Tag("slow")
class MillionEntriesTest {

    private static final int ENTRIES = 1_000_000;
    private static final int PER_TUPLE = 100;

    @Test
    void oneKeysMapOfAMillionEntriesIsFilledAndReadInASmallHeap(@TempDir Path directory) {
        try (ChildJvm application = ChildJvm.startMain(
                directory.resolve("log"),
                List.of("-Xmx96m", "-XX:+UseSerialGC", "-XX:+ExitOnOutOfMemoryError"),
                Application.class,
                List.of("--spring.datasource.url=" + PostgresServer.shared().newDatabase(), "--kedge.name=meters"))) {

            assertThat(application.awaitExit(Duration.ofMinutes(10)))
                    .as(application::log)
                    .isZero();
            assertThat(application.log()).contains("sum: " + (long) ENTRIES * (ENTRIES - 1) / 2 + ".");
        }
    }

    @Spout("starts")
    static class Starts implements Source<Long> {
        private long next;

        @Override
        public void next(SourceEmitter<Long> out) {
            if (next <= ENTRIES) {
                out.emit(next, next);
                next += PER_TUPLE;
            }
        }
    }

    @Bolt("all")
    static class All {
        static final CompletableFuture<Long> SUM = new CompletableFuture<>();

        @Input(from = "starts", grouping = Grouping.GLOBAL)
        void add(long start, StateMap<Long, Long> map) {
            if (start < ENTRIES) {
                LongStream.range(start, start + PER_TUPLE).forEach(number -> map.put(number, number));
            } else {
                SUM.complete(map.entries().mapToLong(Map.Entry::getValue).sum());
            }
        }
    }

    @ImportAutoConfiguration({
        DataSourceAutoConfiguration.class,
        KedgeAutoConfiguration.class,
        KedgeStateAutoConfiguration.class
    })
    static class Application {
        public static void main(String[] arguments) {
            try (ConfigurableApplicationContext context = new SpringApplicationBuilder(
                            Application.class, Starts.class, All.class)
                    .web(WebApplicationType.NONE)
                    .bannerMode(Banner.Mode.OFF)
                    .run(arguments)) {
                System.out.println("sum: " + All.SUM.join() + ".");
                context.stop();
            }
        }
    }
}
