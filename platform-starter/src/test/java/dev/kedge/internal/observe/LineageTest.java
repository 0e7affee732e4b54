package dev.kedge.internal.observe;

import static dev.kedge.internal.observe.ObservedApp.lineage;
import static dev.kedge.internal.observe.ObservedApp.report;
import static dev.kedge.internal.observe.ObservedApp.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.kedge.Batch;
import dev.kedge.Bolt;
import dev.kedge.Emitter;
import dev.kedge.Input;
import dev.kedge.Origin;
import dev.kedge.Tuple;
import dev.kedge.internal.observe.LineageReport.Ancestor;
import dev.kedge.internal.observe.LineageReport.Attempt;
import dev.kedge.internal.observe.ObservedApp.Order;
import dev.kedge.internal.observe.ObservedApp.Script;
import dev.kedge.internal.observe.TopologyReport.OpenRecord;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class LineageTest {

    private final ApplicationContextRunner runner = ObservedApp.runner().withUserConfiguration(ObservedApp.class);

    @Bolt("pair")
    static final class Pair {
        @Input(from = "check", stream = "checked")
        @Batch(size = 2, maxWait = "1m")
        void add(List<Order> orders, Emitter<Long> out) {
            out.emit(orders.stream().mapToLong(Order::amount).sum());
        }
    }

    @Bolt("forget")
    static final class Forget {
        @Input(from = "pair", manualAck = true)
        void hold(Tuple tuple) {}
    }

    @Test
    void aTimeoutHasThePathFromBothItsRecordsWithParentsAndAnnotations() {
        runner.withUserConfiguration(Pair.class, Forget.class)
                .withPropertyValues("kedge.message-timeout=50ms", "kedge.retry.attempts=1")
                .run(context -> {
                    Script script = context.getBean(Script.class);
                    script.send("France", 3);
                    script.send("Spain", 4);
                    script.awaitFinished();

                    assertThat(lineage(context).failures()).singleElement().satisfies(failure -> {
                        assertThat(failure.error().component()).isEqualTo("forget");
                        assertThat(failure.error().reason()).isEqualTo("timeout");
                        assertThat(failure.origins()).extracting(Origin::offset).containsExactly(0L, 1L);
                        List<Ancestor> path = failure.path();
                        assertThat(path)
                                .extracting(Ancestor::source)
                                .containsExactly("orders", "orders", "check", "check", "pair");
                        assertThat(path.get(4).values()).isEqualTo(Map.of("value", "7"));
                        assertThat(path.get(4).annotations()).isEqualTo(Map.of("checked-by", "rule-7"));
                        assertThat(path.get(4).parents())
                                .containsExactlyInAnyOrder(
                                        path.get(2).id(), path.get(3).id());
                        assertThat(path.subList(0, 2))
                                .flatExtracting(Ancestor::parents)
                                .containsExactlyInAnyOrder("orders:0", "orders:1");
                    });
                    assertThat(lineage(context).trees()).anySatisfy(tree -> {
                        assertThat(tree.outcome()).isEqualTo("dead_lettered");
                        assertThat(tree.steps())
                                .extracting(Attempt::component)
                                .containsExactlyInAnyOrder("check", "charge", "pair", "forget");
                        assertThat(tree.steps())
                                .filteredOn(step -> step.heldMillis() != null)
                                .singleElement()
                                .satisfies(step -> assertThat(step.runningMillis() + step.heldMillis())
                                        .isBetween(25.0, tree.millis()));
                    });
                });
    }

    @Test
    void aSampledTreeHasEachAttemptWithItsTimeQueuedAndRunning() {
        runner.withPropertyValues("kedge.retry.backoff=200ms", "kedge.retry.max-backoff=200ms")
                .run(context -> {
                    Script script = context.getBean(Script.class);
                    script.behaviour = (order, tuple) -> {
                        if (tuple.attempt() == 1) {
                            throw new IllegalStateException();
                        }
                        Thread.sleep(30);
                    };
                    script.send("France", 1);
                    script.awaitFinished();

                    LineageReport.Tree tree = lineage(context).trees().get(0);
                    assertThat(tree.steps())
                            .extracting(Attempt::component, Attempt::parent, Attempt::attempt, Attempt::error)
                            .containsExactly(
                                    tuple("check", null, 1, null),
                                    tuple("charge", 0, 1, "java.lang.IllegalStateException"),
                                    tuple("charge", 0, 2, null));
                    Attempt retry = tree.steps().get(2);
                    assertThat(retry.queuedMillis()).isGreaterThan(50).isLessThan(retry.startMillis());
                    assertThat(retry.runningMillis()).isBetween(29.0, tree.millis() - retry.queuedMillis());
                });
    }

    @Test
    void aStormOfFailuresIsBoundedAndDoesNotPushOutAnotherComponentsOne() {
        runner.withPropertyValues("kedge.retry.attempts=1").run(context -> {
            Script script = context.getBean(Script.class);
            script.behaviour = (order, tuple) -> {
                throw new IllegalStateException("x".repeat(10_000));
            };
            script.send("France", 0);
            for (int i = 0; i < 2_000; i++) {
                script.send("y".repeat(10_000), 1);
            }
            script.awaitFinished();

            LineageReport lineage = lineage(context);
            assertThat(lineage.failures())
                    .hasSize(11)
                    .anyMatch(failure -> failure.error().component().equals("check"));
            assertThat(lineage.toString()).doesNotContain("x".repeat(201), "y".repeat(201));
        });
    }

    @Test
    void aRecordThatHasNotFailedIsFoundRunningQueuedHeldOrGathered() {
        runner.withUserConfiguration(Pair.class, Forget.class).run(context -> {
            CountDownLatch release = new CountDownLatch(1);
            Script script = context.getBean(Script.class);
            script.behaviour = (order, tuple) -> release.await();
            script.send("France", 1);
            script.send("France", 2);
            script.send("France", 3);

            soon().untilAsserted(() -> assertThat(report(context).stuck())
                    .extracting(record -> record.origin().offset(), OpenRecord::component, OpenRecord::state)
                    .containsExactly(
                            tuple(0L, "charge", "running"), tuple(1L, "forget", "held"), tuple(2L, "pair", "waiting")));
            release.countDown();
        });
        runner.run(context -> {
            CountDownLatch release = new CountDownLatch(1);
            Script script = context.getBean(Script.class);
            script.behaviour = (order, tuple) -> release.await();
            script.send("France", 1);
            script.send("France", 2);

            soon().untilAsserted(() -> assertThat(report(context).stuck())
                    .extracting(OpenRecord::state)
                    .containsExactly("running", "queued"));
            release.countDown();
        });
    }

    @Test
    void aBoltIsFlaggedOnlyOnceItsTasksDifferTenfold() {
        runner.run(context -> {
            Script script = context.getBean(Script.class);
            for (int i = 0; i < 400; i++) {
                script.send("m" + i, 1);
            }
            script.awaitFinished();
            assertThat(report(context).components()).noneMatch(TopologyReport.Node::skewed);

            for (int i = 0; i < 4_000; i++) {
                script.send("France", 1);
            }
            script.awaitFinished();
            assertThat(report(context).components())
                    .filteredOn(TopologyReport.Node::skewed)
                    .extracting(TopologyReport.Node::name)
                    .containsExactly("charge");
        });
    }
}
