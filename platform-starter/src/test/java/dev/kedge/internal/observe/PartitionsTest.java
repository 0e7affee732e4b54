package dev.kedge.internal.observe;

import static dev.kedge.internal.observe.HealthTest.health;
import static dev.kedge.internal.observe.ObservedApp.edgeInto;
import static dev.kedge.internal.observe.ObservedApp.report;
import static dev.kedge.internal.observe.ObservedApp.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Origin;
import dev.kedge.Read;
import dev.kedge.RetryLaterException;
import dev.kedge.Spout;
import dev.kedge.internal.assembly.TopologyLifecycle;
import dev.kedge.testbed.KafkaBroker;
import dev.kedge.testbed.Topics;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class PartitionsTest {

    private final String name = Topics.uniqueName("watched");
    private final String in = name + "-in";
    private final MeterRegistry meters = new SimpleMeterRegistry();

    @Spout(name = "in", topics = "${kedge.name}-in")
    static final class In {
        @Read
        String read(String value) {
            return value;
        }
    }

    @Bolt(name = "work", concurrency = 4)
    static final class Work {
        @Input(from = "in")
        CompletionStage<Void> work(String value) {
            if (value.equals("stuck")) {
                throw new RetryLaterException("The bank is closed");
            }
            return value.equals("slow")
                    ? new CompletableFuture<Void>().completeOnTimeout(null, 200, TimeUnit.MILLISECONDS)
                    : CompletableFuture.completedStage(null);
        }
    }

    private ApplicationContextRunner runner(KafkaBroker broker) {
        return ObservedApp.runner(broker, name)
                .withUserConfiguration(In.class, Work.class)
                .withBean(MeterRegistry.class, () -> meters);
    }

    private ProducerRecord<byte[], byte[]> record(int partition, String key, String value) {
        return new ProducerRecord<>(in, partition, key.getBytes(UTF_8), value.getBytes(UTF_8));
    }

    @Test
    void aSlowKeyWithMostOfTheTrafficIsReportedWhileOtherPartitionsFlow() {
        Topics topics = KafkaBroker.shared().topics();
        topics.create(in, 2);
        topics.sendAll(IntStream.range(0, 5_000)
                .mapToObj(i -> i % 10 == 0 ? record(1, "small-" + i, "quick") : record(0, "giant", "slow"))
                .toList());

        runner(KafkaBroker.shared())
                .withPropertyValues("kedge.max-pending=100")
                .run(context -> soon().untilAsserted(() -> {
                    TopologyReport report = report(context);
                    assertThat(report.partitions()).hasSize(2);
                    assertThat(report.partitions().get(1).committed()).isEqualTo(500);
                    assertThat(report.partitions().get(0).lag()).isGreaterThan(4_000);
                    assertThat(report.partitions().get(0).holding())
                            .extracting(TopologyReport.OpenRecord::component)
                            .isEqualTo("work");
                    assertThat(edgeInto("work", report).hotKeys())
                            .anyMatch(hot -> hot.key().equals("giant") && hot.timeShare() > 0.5);
                }));
    }

    @Test
    void aPartitionShowsItsLagAndTheRecordThatHoldsItsCommitUntilThatIsGivenUpAndReplayed() {
        Topics topics = KafkaBroker.shared().topics();
        topics.create(in, 1);
        topics.sendAll(List.of(record(0, "a", "quick"), record(0, "b", "stuck"), record(0, "c", "quick")));

        runner(KafkaBroker.shared()).run(context -> {
            soon().ignoreExceptions().untilAsserted(() -> {
                TopologyReport.Partition partition =
                        report(context).partitions().get(0);
                assertThat(partition.lag()).isEqualTo(2);
                assertThat(partition.holding().origin()).isEqualTo(new Origin("in", in, 0, 1));
                assertThat(partition.holding().component()).isEqualTo("work");
                assertThat(partition.holding().attempt()).isGreaterThan(1);
                assertThat(partition.holding().error().message()).isEqualTo("The bank is closed");
                assertThat(meters.get("kedge.source.lag")
                                .tags("spout", "in", "topic", in, "partition", "0")
                                .gauge()
                                .value())
                        .isEqualTo(2);
            });

            TopologyEndpoint endpoint = context.getBean(TopologyEndpoint.class);
            endpoint.operate("give-up", "in", in, 0, 1L);
            soon().until(() -> report(context).partitions().get(0).lag() == 0);
            assertThat(endpoint.operate("replay", "in", null, null, null).content())
                    .containsEntry("replayed", 1L);

            context.getBean(TopologyLifecycle.class).stop();
            soon().until(() -> meters.find("kedge.source.lag").gauges().isEmpty());
        });
    }

    @Bolt("many")
    static final class Many {
        @Input(from = "in")
        List<String> copy(String value) {
            return Collections.nCopies(500, value);
        }
    }

    @Bolt("far")
    static class Far {
        @Input(from = "many", groupBy = "value")
        void take(String value) {
            throw new RetryLaterException("The bank is closed");
        }
    }

    @Test
    void aHopsRecordIsListedOnceHoweverManyOfItsTuplesAreStuck() {
        Topics topics = KafkaBroker.shared().topics();
        topics.create(in, 1);
        topics.sendAll(List.of(record(0, "a", "stuck")));

        ObservedApp.runner(KafkaBroker.shared(), name)
                .withUserConfiguration(In.class, Many.class, Far.class)
                .withPropertyValues("kedge.distributed=true")
                .run(context -> {
                    List<TopologyReport.OpenRecord> stuck =
                            soon().until(() -> report(context).stuck(), records -> records.size() > 1);
                    assertThat(stuck)
                            .extracting(TopologyReport.OpenRecord::origin)
                            .doesNotHaveDuplicates();
                });
    }

    @Test
    @Tag("slow")
    void aBrokerThatIsDownShowsInTheDetailsAndLeavesTheTopologyAlive() {
        try (KafkaBroker broker = KafkaBroker.builder().start()) {
            broker.stop();
            runner(broker).withPropertyValues("kedge.hang-timeout=2s").run(context -> {
                soon().until(() -> String.valueOf(health(context).getDetails().get("troubles"))
                        .contains("does not answer"));
                assertThat(health(context).getStatus()).isEqualTo(Status.UP);
                assertThat(meters.get("kedge.broker.reachable").gauge().value()).isZero();
            });
        }
    }
}
