package dev.kedge.internal.engine;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Grouping;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class CountersTest {

    @RegisterExtension
    final Rig rig = Rig.virtual();

    private final RigSpout orders = rig.spout("orders");

    @Test
    void everyCounterIsExactAndOutlastsARestart() {
        rig.bolt("etl").from("orders").auto(call -> {
            call.emit(0, call.payload());
            if (Item.of(call).is("poison")) {
                throw new IllegalStateException("broken");
            }
        });
        rig.bolt("store").from("etl").manual(call -> {
            if (call.input().attempt() > 1 || Item.of(call).is("good")) {
                call.input().ack();
            } else if (Item.of(call).is("fails")) {
                call.input().fail();
            }
        });
        orders.send("k", "good", "poison", "fails", "times out");
        rig.advance(ofMinutes(1));
        rig.stop(ofSeconds(1));
        orders.send("k", "good");
        rig.run();

        TaskStats spout = rig.stats("orders", 0);
        assertThat(Arrays.stream(TaskStats.Outcome.values()).collect(Collectors.toMap(Enum::name, spout::trees)))
                .isEqualTo(Map.of("ACKED", 4L, "FAILED", 1L, "TIMED_OUT", 1L, "DEAD_LETTERED", 1L));
        assertThat(spout.emitted(0)).isEqualTo(7);
        assertThat(rig.stats("etl", 0).emitted(0)).isEqualTo(6);
        assertThat(countsOf("etl")).isEqualTo("9 executed, 6 acked, 3 thrown, 0 failed, 0 timed out");
        assertThat(countsOf("store")).isEqualTo("6 executed, 4 acked, 0 thrown, 1 failed, 1 timed out");
    }

    @Test
    void aTaskThatWaitsForItsTurnWithTuplesLeftIsBusy() {
        orders.sendMany(100);
        rig.bolt("bolt")
                .from("orders", Grouping.ALL)
                .tasks(4)
                .auto(call -> rig.clock().spend(ofSeconds(1)));
        rig.advance(ofMinutes(10));

        // The four take turns on one thread, so each runs for a quarter of the 400 seconds.
        for (int task = 0; task < 4; task++) {
            assertThat(Duration.ofNanos(rig.stats("bolt", task).busyNanos())).isBetween(ofSeconds(300), ofSeconds(400));
        }
    }

    @Test
    void timeIsChargedToTheInputThatTookIt() {
        rig.spout("refunds").send("k", "refund", "refund");
        orders.send("k", "order", "order", "order");
        rig.bolt("bolt")
                .from("orders")
                .from("refunds")
                .auto(call -> rig.clock().spend(ofSeconds(Item.of(call).is("order") ? 1 : 10)));
        rig.advance(ofMinutes(1));

        TaskStats bolt = rig.stats("bolt", 0);
        assertThat(bolt.inputs())
                .extracting(input -> Duration.ofNanos(input.executeNanos()))
                .containsExactly(ofSeconds(3), ofSeconds(20));
        assertThat(bolt.busyNanos()).isEqualTo(ofSeconds(23).toNanos());
        assertThat(bolt.heartbeatAgeNanos()).isZero();
    }

    @Test
    void ageAndCompleteLatencyRunFromTheFirstReadThroughReplays() {
        List<Long> latencies = new ArrayList<>();
        rig.observedBy(completionsInto(latencies));
        RigBolt bolt = rig.bolt("bolt").from("orders").holding();
        orders.send("k", "a");
        rig.advance(ofSeconds(40));
        assertThat(rig.stats("orders", 0).oldestNanos()).isEqualTo(ofSeconds(40).toNanos());

        bolt.tuple("a").ack();
        rig.run();
        assertThat(latencies).containsExactly(ofSeconds(40).toNanos());
        assertThat(rig.stats("orders", 0).oldestNanos()).isZero();
    }

    @Test
    void latenciesAreSampledPastTenThousandASecond() {
        List<Long> latencies = new ArrayList<>();
        TreeSampler sampler = new TreeSampler("orders", completionsInto(latencies));

        IntStream.range(0, 10_000 + 10 * 256).forEach(i -> sampler.completed(new Tree(null, this, null, 0, 0, 0), 0));
        assertThat(latencies).hasSize(10_010);

        sampler.completed(new Tree(null, this, null, 0, 0, 0), ofSeconds(1).toNanos());
        assertThat(latencies).hasSize(10_011);
    }

    private String countsOf(String bolt) {
        InputStats input = rig.inputStats(bolt);
        return "%d executed, %d acked, %d thrown, %d failed, %d timed out"
                .formatted(
                        input.executed(),
                        input.acked(),
                        input.failed(Failure.Reason.EXCEPTION),
                        input.failed(Failure.Reason.EXPLICIT),
                        input.failed(Failure.Reason.TIMEOUT));
    }

    private static Observer completionsInto(List<Long> latencies) {
        return new Observer() {
            @Override
            public void completed(String spout, long nanos) {
                latencies.add(nanos);
            }
        };
    }
}
