package dev.kedge.internal.window;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Pane;
import dev.kedge.Source;
import dev.kedge.SourceEmitter;
import dev.kedge.Spout;
import dev.kedge.State;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.autoconfigure.KedgeAutoConfiguration;
import dev.kedge.autoconfigure.KedgeStateAutoConfiguration;
import dev.kedge.testbed.ChildJvm;
import dev.kedge.testbed.PostgresServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import javax.sql.DataSource;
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
import org.springframework.jdbc.core.JdbcTemplate;

/** The heap holds neither a window's tuples nor its keys. This needs far less than the 512 MB that are promised. */
@EnabledIf("dev.kedge.testbed.PostgresServer#available")
@Tag("slow")
class MillionKeysTest {

    private static final int KEYS = 1_000_000;
    private static final long DAY = Duration.ofDays(1).toMillis();

    @Test
    void aDayLongWindowOfAMillionKeysIsFoldedAndClosesInASmallHeap(@TempDir Path directory) {
        String url = PostgresServer.shared().newDatabase();
        try (ChildJvm application = ChildJvm.startMain(
                directory.resolve("log"),
                List.of("-Xmx96m", "-XX:+UseSerialGC", "-XX:+ExitOnOutOfMemoryError"),
                Application.class,
                List.of("--spring.datasource.url=" + url, "--kedge.name=meters"))) {

            assertThat(application.awaitExit(Duration.ofMinutes(10)))
                    .as(application::log)
                    .isZero();
            assertThat(application.log()).contains("accounted for: " + KEYS + " ");
        }
    }

    record Reading(int meter, long time) {}

    /** One reading for each meter, and then one from the next day. */
    @Spout(name = "readings", key = "meter", eventTime = "time")
    static class Readings implements Source<Reading> {
        private int next;

        @Override
        public void next(SourceEmitter<Reading> out) {
            if (next <= KEYS) {
                out.emit(new Reading(next, DAY * next / KEYS), next++);
            }
        }
    }

    @Bolt("daily")
    @Windowed(size = "1d")
    static class Daily {
        @Input(from = "readings")
        void add(Reading reading, State<Long> sum) {
            sum.set(sum.orElse(0L) + reading.meter());
        }

        @WindowEnd
        Pane<Integer, Long> close(Pane<Integer, Long> pane) {
            return pane;
        }
    }

    @Bolt("tally")
    static class Tally {
        static final CountDownLatch RESULTS = new CountDownLatch(KEYS / 20);
        static final BitSet RIGHT = new BitSet();

        @Input(from = "daily")
        void add(Pane<Integer, Long> pane) {
            RIGHT.set(pane.key(), pane.value() == pane.key().longValue());
            RESULTS.countDown();
        }
    }

    @ImportAutoConfiguration({
        DataSourceAutoConfiguration.class,
        KedgeAutoConfiguration.class,
        KedgeStateAutoConfiguration.class
    })
    static class Application {
        /** Stops when results are flowing, to save time. Each key must then have been delivered, or still be stored. */
        public static void main(String[] arguments) throws InterruptedException {
            try (ConfigurableApplicationContext context = new SpringApplicationBuilder(
                            Application.class, Readings.class, Daily.class, Tally.class)
                    .web(WebApplicationType.NONE)
                    .bannerMode(Banner.Mode.OFF)
                    .run(arguments)) {
                Tally.RESULTS.await();
                context.stop();
                JdbcTemplate jdbc = new JdbcTemplate(context.getBean(DataSource.class));
                jdbc.queryForList(
                                "select string_agg(value_json, ',') from kedge_value where due = ? group by right(value_json, 2)",
                                String.class,
                                DAY)
                        .forEach(values -> Arrays.stream(values.split(","))
                                .mapToInt(Integer::parseInt)
                                .forEach(Tally.RIGHT::set));
            }
            System.out.println("accounted for: " + Tally.RIGHT.cardinality() + " keys");
        }
    }
}
