package dev.kedge.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.kedge.testbed.BootProcess;
import dev.kedge.testbed.ChildJvm;
import dev.kedge.testbed.Loopback;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The packaged demo, as a newcomer meets it. */
class DemoIT {
    private static final Duration PATIENCE = Duration.ofMinutes(5);
    private static final Pattern ADDRESS = Pattern.compile("http://\\S+");
    private static final Pattern RESULTS = Pattern.compile("ok [1-9].* dead letters [1-9].* windows [1-9]");

    private final int httpPort = Loopback.freePort();
    private final int kafkaPort = Loopback.freePort();

    @TempDir
    Path logs;

    @TempDir
    Path temporaryFiles;

    @Test
    void theDemoShowsResultsAtEveryAddressItPrintsRefusesATakenPortAndLeavesNothingBehind() {
        ChildJvm demo = start("first.log");
        try {
            demo.awaitReady(PATIENCE, () -> RESULTS.matcher(demo.log()).find());

            BootProcess example = new BootProcess(demo, URI.create("http://" + Loopback.HOST + ":" + httpPort));
            List<String> addresses = ADDRESS.matcher(demo.log())
                    .results()
                    .map(MatchResult::group)
                    .toList();
            await().atMost(PATIENCE)
                    .dontCatchUncaughtExceptions()
                    .untilAsserted(() -> assertThat(addresses)
                            .hasSize(4)
                            .allSatisfy(
                                    address -> assertThat(example.get(address).statusCode())
                                            .isEqualTo(200)));

            ChildJvm second = start("second.log");
            assertThat(second.awaitExit(PATIENCE)).isEqualTo(1);
            assertThat(second.log()).contains("Port " + kafkaPort + " is taken");
        } finally {
            demo.terminate(PATIENCE);
        }

        assertThat(List.of(httpPort, kafkaPort)).allMatch(Loopback::isFree);
        assertThat(temporaryFiles).isDirectoryNotContaining("glob:**/kedge-*");
    }

    private ChildJvm start(String log) {
        return ChildJvm.startJar(
                logs.resolve(log),
                List.of("-XX:TieredStopAtLevel=1", "-Dkedge.root=" + Shop.ROOT, "-Djava.io.tmpdir=" + temporaryFiles),
                Shop.ROOT.resolve("demo/target/demo.jar"),
                List.of("--http-port=" + httpPort, "--kafka-port=" + kafkaPort));
    }
}
