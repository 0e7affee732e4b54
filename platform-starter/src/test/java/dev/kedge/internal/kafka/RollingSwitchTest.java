package dev.kedge.internal.kafka;

import static dev.kedge.internal.kafka.App.eventually;
import static dev.kedge.internal.kafka.App.steadily;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Pane;
import dev.kedge.Publish;
import dev.kedge.State;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.internal.assembly.HopFeature;
import dev.kedge.internal.kafka.App.Replica;
import dev.kedge.internal.kafka.ReplicasTest.Order;
import dev.kedge.internal.spi.InTransit;
import dev.kedge.testbed.PostgresServer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;

/** G11 and G12 while replicas that read a hop run beside replicas that do not. */
@Tag("slow")
@EnabledIf("dev.kedge.testbed.PostgresServer#available")
class RollingSwitchTest extends WithHops {

    private static final Instant START = Instant.parse("2020-01-01T00:00:00Z");

    @Bolt("minute")
    @Windowed(size = "1m")
    @Publish(topic = "${out}")
    @Publish(stream = "late", topic = "${out}")
    static class Minute {
        @Input(from = "in", groupBy = "merchantId")
        void add(Order order, State<Long> count) {
            count.set(count.orElse(0L) + 1);
        }

        @WindowEnd
        String close(Pane<String, Long> pane) {
            return Duration.between(START, pane.start()).toMinutes() + "=" + pane.value();
        }
    }

    /** Without {@code kedge.distributed}, the first release waits for no hop. */
    static class FirstRelease {
        @Bean
        @Primary
        InTransit noHops() {
            return InTransit.NONE;
        }
    }

    @BeforeEach
    void shareADatabase() {
        app.partitions(2).with("database=" + PostgresServer.shared().newDatabase(), "kedge.idle-timeout=1h");
        app.topics.create(app.out, 1);
    }

    private Replica start(boolean distributed) {
        return app.with("kedge.distributed=" + distributed)
                .start(ReplicasTest.Surroundings.class, ReplicasTest.Orders.class, Minute.class);
    }

    /** One in each partition for each second. */
    private void order(int fromSecond, int toSecond) {
        for (int partition = 0; partition < 2; partition++) {
            app.send(
                    partition,
                    IntStream.range(fromSecond, toSecond)
                            .mapToObj(i -> "{\"orderId\":\"o\",\"merchantId\":\"m\",\"amount\":1,\"time\":\"%s\"}"
                                    .formatted(START.plusSeconds(i)))
                            .toList());
        }
    }

    private void assertNoWindowCloses() {
        steadily()
                .during(Duration.ofSeconds(3))
                .failFast(() -> app.topics.endOffsets(app.out).get(0) > 0)
                .until(() -> true);
    }

    private void assertResults(String... results) {
        eventually()
                .until(() -> app.topics.readValues(app.out).stream().distinct().count() >= results.length);
        assertThat(app.topics.readValues(app.out)).hasSameElementsAs(List.of(results));
    }

    private static List<String> troublesOf(Replica replica) {
        return replica.context().getBean(HopFeature.class).troubles();
    }

    @Test
    void aReplicaOfTheFirstReleaseThatIsNotDistributedClosesNoWindowOverTuplesInAHop() {
        Replica old = app.with("kedge.distributed=false")
                .start(ReplicasTest.Surroundings.class, ReplicasTest.Orders.class, Minute.class, FirstRelease.class);
        old.awaitPartitions(2);
        Replica next = start(true);
        next.operations().pause("__hop.minute");
        next.awaitPartitions(1 + 6);

        order(0, 130);
        eventually().until(() -> written("minute") > 0);
        assertNoWindowCloses();
        next.operations().resume("__hop.minute");
        assertResults("0=120", "1=120");

        old.close();
        next.operations().pause("__hop.minute");
        order(130, 190);
        // With the old replica gone, the source no longer waits for the far side.
        app.awaitNoLag();
        next.operations().resume("__hop.minute");
        assertResults("0=120", "1=120", "2=120");
    }

    @Test
    void aBacklogThatTheLastReaderOfAHopLeavesIsReportedAndHoldsWindowsUntilItIsRead() {
        Replica old = start(true);
        old.operations().pause("__hop.minute");
        old.awaitPartitions(2 + 6);
        // The guard at start-up finds the hop empty, and the old replica cannot know of a replica that has yet to join.
        Replica next = app.with("kedge.distributed=false")
                .start(ReplicasTest.Surroundings.class, ReplicasTest.Orders.class, Minute.class, Frozen.class);
        order(0, 30);
        app.awaitNoLag();
        steadily().during(Duration.ofSeconds(1)).until(() -> troublesOf(next).isEmpty());

        old.close();
        next.context().getBean(ReplicasTest.Frost.class).thaw.complete(null);
        order(30, 130);
        app.awaitNoLag();
        assertNoWindowCloses();
        eventually()
                .untilAsserted(() -> assertThat(troublesOf(next))
                        .singleElement()
                        .asString()
                        .contains(hop("minute"), "unfinished records"));

        start(true);
        assertResults("0=120", "1=120");
        eventually().until(() -> troublesOf(next).stream().noneMatch(trouble -> trouble.contains("unfinished")));
    }

    /** Keeps a replica's consumers from joining their groups, until its frost thaws. */
    static class Frozen {
        Frozen(ReplicasTest.Frost frost) {
            frost.thaw = new CompletableFuture<>();
        }
    }
}
