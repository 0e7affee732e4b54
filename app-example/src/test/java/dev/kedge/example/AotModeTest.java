package dev.kedge.example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.kedge.testbed.BootProcess;
import dev.kedge.testbed.ChildJvm;
import dev.kedge.testbed.KafkaBroker;
import dev.kedge.testbed.Loopback;
import dev.kedge.testbed.Topics;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplicationAotProcessor;

/** The shop, processed ahead of time as by {@code spring-boot:process-aot}, and started from the generated code. */
@Tag("slow")
class AotModeTest {
    private static final Duration PATIENCE = Duration.ofMinutes(3);

    @TempDir
    Path directory;

    @Test
    void theShopSumsOrdersAcrossAHopAndServesItsPage() throws IOException {
        String classPath = processAheadOfTime();

        try (KafkaBroker broker = KafkaBroker.builder().start();
                BootProcess shop = start(classPath, broker).awaitReady()) {
            Topics topics = broker.topics();
            topics.send("orders", "1", order("1", "00:01"));
            topics.send("orders", "1", order("1", "00:01"));
            topics.send("orders", "2", order("2", "00:02"));
            topics.send("orders", "3", order("3", "01:30"));
            topics.send("refunds", "3", order("3", "01:30"));

            await().atMost(PATIENCE)
                    .untilAsserted(() -> assertThat(
                                    shop.get("/gmv/latest?merchantId=m").body())
                            .contains("\"gmv\":14,\"orders\":2"));
            assertThat(shop.jvm().log()).contains("Starting AOT-processed ShopApplication");
            assertThat(shop.get("/actuator/topology").body()).contains("payment-check");
            assertThat(shop.get("/actuator/topology/ui").statusCode()).isEqualTo(200);
            assertThat(shop.get("/actuator/prometheus").body()).contains("kedge_trees_total");
        }
    }

    /** Returns the class path with what was generated. */
    private String processAheadOfTime() throws IOException {
        Path sources = directory.resolve("sources");
        String generated = directory.resolve("classes").toString();
        List<String> arguments =
                List.of(ShopApplication.class.getName(), sources.toString(), generated, generated, "dev.kedge", "shop");
        try (ChildJvm processor = ChildJvm.startMain(
                directory.resolve("aot.log"), ChildJvm.QUICK_START, SpringApplicationAotProcessor.class, arguments)) {
            assertThat(processor.awaitExit(PATIENCE)).as(processor::log).isZero();
        }

        String classPath = generated + File.pathSeparator + System.getProperty("java.class.path");
        List<String> javac = new ArrayList<>(List.of("-proc:none", "-parameters", "-cp", classPath, "-d", generated));
        try (Stream<Path> files = Files.walk(sources)) {
            files.filter(Files::isRegularFile).forEach(file -> javac.add(file.toString()));
        }
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, javac.toArray(String[]::new)))
                .isZero();
        return classPath;
    }

    private BootProcess start(String classPath, KafkaBroker broker) {
        int port = Loopback.freePort();
        ChildJvm jvm = ChildJvm.start(
                directory.resolve("shop.log"),
                ChildJvm.QUICK_START,
                List.of("-Dspring.aot.enabled=true", "-cp", classPath, ShopApplication.class.getName()),
                List.of(
                        "--server.address=" + Loopback.HOST,
                        "--server.port=" + port,
                        "--spring.kafka.bootstrap-servers=" + broker.bootstrapServers(),
                        "--shop.data-dir=" + directory,
                        "--kedge.distributed=true",
                        "--kedge.hops.partitions=1",
                        "--kedge.idle-timeout=1h"));
        return new BootProcess(jvm, URI.create("http://" + Loopback.HOST + ":" + port));
    }

    private static String order(String orderId, String minuteAndSecond) {
        return "{\"orderId\":\"%s\",\"merchantId\":\"m\",\"amount\":7,\"time\":\"2020-01-01T00:%sZ\"}"
                .formatted(orderId, minuteAndSecond);
    }
}
