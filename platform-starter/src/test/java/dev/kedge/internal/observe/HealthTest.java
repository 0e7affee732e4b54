package dev.kedge.internal.observe;

import static dev.kedge.internal.observe.ObservedApp.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.RetryLaterException;
import dev.kedge.State;
import dev.kedge.TopologyOperations;
import dev.kedge.autoconfigure.KedgeStateAutoConfiguration;
import dev.kedge.internal.assembly.TopologyLifecycle;
import dev.kedge.internal.observe.ObservedApp.Script;
import dev.kedge.internal.spi.Troubles;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.availability.ApplicationAvailabilityAutoConfiguration;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.LivenessState;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.boot.health.actuate.endpoint.HealthEndpoint;
import org.springframework.boot.health.autoconfigure.actuate.endpoint.AvailabilityProbesAutoConfiguration;
import org.springframework.boot.health.autoconfigure.actuate.endpoint.HealthEndpointAutoConfiguration;
import org.springframework.boot.health.autoconfigure.registry.HealthContributorRegistryAutoConfiguration;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

class HealthTest {

    private final ApplicationContextRunner runner = ObservedApp.runner()
            .withConfiguration(AutoConfigurations.of(
                    ApplicationAvailabilityAutoConfiguration.class,
                    AvailabilityProbesAutoConfiguration.class,
                    HealthContributorRegistryAutoConfiguration.class,
                    HealthEndpointAutoConfiguration.class))
            .withUserConfiguration(ObservedApp.class);

    private static Status probe(ApplicationContext context, String group) {
        AvailabilityChangeEvent.publish(context, LivenessState.CORRECT);
        AvailabilityChangeEvent.publish(context, ReadinessState.ACCEPTING_TRAFFIC);
        return context.getBean(HealthEndpoint.class).healthForPath(group).getStatus();
    }

    static Health health(ApplicationContext context) {
        return context.getBean("topologyHealthIndicator", HealthIndicator.class).health();
    }

    private static Map<String, Object> details(ApplicationContext context) {
        return health(context).getDetails();
    }

    private static String detail(ApplicationContext context, String name) {
        return String.valueOf(details(context).get(name));
    }

    @Test
    void aSourceThatKeepsThrowingIsATroubleUntilItRecovers() {
        runner.run(context -> {
            Script script = context.getBean(Script.class);
            script.beforeNext = () -> {
                throw new IllegalStateException("secret");
            };

            soon().untilAsserted(() -> assertThat(detail(context, "troubles"))
                    .contains("Task 0 of 'orders'", "IllegalStateException")
                    .doesNotContain("secret"));
            assertThat(probe(context, "liveness")).isEqualTo(Status.UP);

            script.beforeNext = () -> {};
            soon().untilAsserted(() -> assertThat(detail(context, "troubles")).doesNotContain("orders"));
        });
    }

    @Test
    void aHungCallFailsLivenessAndNamesItsTaskUntilItReturns() {
        runner.withPropertyValues("kedge.hang-timeout=1s", "kedge.components.charge.parallelism=1")
                .run(context -> {
                    CountDownLatch release = new CountDownLatch(1);
                    Script script = context.getBean(Script.class);
                    CompletableFuture<Thread> caller = new CompletableFuture<>();
                    script.behaviour = (order, tuple) -> {
                        caller.complete(Thread.currentThread());
                        release.await();
                    };
                    script.send("France", 1);

                    soon().untilAsserted(() -> assertThat(detail(context, "hung"))
                            .contains(
                                    "Task 0 of 'charge' has been in one call",
                                    "on the thread " + caller.get().getName()));
                    assertThat(probe(context, "liveness")).isEqualTo(Status.DOWN);
                    assertThat(probe(context, "readiness")).isEqualTo(Status.UP);

                    release.countDown();
                    soon().until(() -> probe(context, "liveness").equals(Status.UP));
                });
    }

    @Test
    void anErrorIsRetriedButRunningOutOfMemoryKillsTheTaskAndFailsLiveness() {
        runner.withPropertyValues(
                        "kedge.components.charge.parallelism=1",
                        "management.endpoint.health.group.liveness.include=livenessState")
                .run(context -> {
                    Script script = context.getBean(Script.class);
                    script.behaviour = (order, tuple) -> {
                        if (order.amount() == 2) {
                            throw new OutOfMemoryError("secret");
                        } else if (tuple.attempt() == 1) {
                            throw new StackOverflowError();
                        }
                    };
                    script.send("France", 1);
                    script.awaitFinished();
                    assertThat(probe(context, "liveness")).isEqualTo(Status.UP);

                    script.send("France", 2);
                    soon().until(() -> probe(context, "liveness").equals(Status.DOWN));
                    assertThat(detail(context, "dead"))
                            .isEqualTo("[Task 0 of 'charge' has died of java.lang.OutOfMemoryError]");
                });
    }

    @Bolt("total")
    static final class Total {
        @Input(from = "check", stream = "checked", groupBy = "merchant")
        void add(ObservedApp.Order order, State<Long> total) {
            total.set(total.orElse(0L) + order.amount());
        }
    }

    @Test
    void waitingForTheDatabaseNeverFailsLivenessHoweverLongItTakes(@TempDir Path directory) {
        AtomicBoolean silent = new AtomicBoolean();
        CompletableFuture<Void> answered = new CompletableFuture<>();
        DataSource database =
                new DriverManagerDataSource("jdbc:h2:file:" + directory.resolve("db") + ";WRITE_DELAY=0") {
                    @Override
                    public Connection getConnection() throws SQLException {
                        if (silent.get()) {
                            answered.join();
                        }
                        return super.getConnection();
                    }
                };
        runner.withConfiguration(AutoConfigurations.of(KedgeStateAutoConfiguration.class))
                .withUserConfiguration(Total.class)
                .withBean(DataSource.class, () -> database)
                .withPropertyValues("kedge.hang-timeout=1s")
                .run(context -> {
                    Script script = context.getBean(Script.class);
                    silent.set(true);
                    script.send("France", 1);
                    try {
                        soon().failFast(() -> detail(context, "hung").contains("total"))
                                .until(() -> detail(context, "slow")
                                        .contains("Task 0 of 'total' has been waiting for the database"));
                        assertThat(probe(context, "liveness")).isEqualTo(Status.UP);
                    } finally {
                        answered.complete(null);
                    }
                    script.awaitFinished();
                });
    }

    @Test
    void aPauseAnOutageAndBackpressureShowInTheDetailsAndFailNoProbe() {
        runner.withBean(Troubles.class, () -> () -> List.of("The broker does not answer"))
                .withPropertyValues("kedge.components.charge.queue-size=1")
                .run(context -> {
                    CountDownLatch release = new CountDownLatch(1);
                    Script script = context.getBean(Script.class);
                    script.behaviour = (order, tuple) -> {
                        if (order.amount() == 1) {
                            throw new RetryLaterException("secret");
                        }
                        release.await();
                    };
                    script.send("France", 1);
                    soon().untilAsserted(() -> assertThat(detail(context, "stuck"))
                            .contains("orders-0@0", "of 'charge' failed attempt", "RetryLaterException"));
                    for (int i = 0; i < 50; i++) {
                        script.send("Spain", 2);
                    }
                    soon().untilAsserted(() ->
                            assertThat(detail(context, "backpressured")).contains("check"));
                    context.getBean(TopologyOperations.class).pause("orders");

                    assertThat(details(context))
                            .containsEntry("paused", List.of("orders"))
                            .containsEntry("troubles", List.of("The broker does not answer"));
                    assertThat(details(context).toString()).doesNotContain("secret", "France");
                    assertThat(probe(context, "liveness")).isEqualTo(Status.UP);
                    assertThat(probe(context, "readiness")).isEqualTo(Status.UP);
                    release.countDown();
                });
    }

    @Test
    void readinessFollowsTheDrainAndTheRestartWhileLivenessHolds() {
        runner.withPropertyValues("kedge.shutdown-timeout=60s").run(context -> {
            CountDownLatch entered = new CountDownLatch(1);
            CountDownLatch release = new CountDownLatch(1);
            Script script = context.getBean(Script.class);
            script.behaviour = (order, tuple) -> {
                entered.countDown();
                release.await();
            };
            script.send("France", 1);
            entered.await();
            TopologyLifecycle topology = context.getBean(TopologyLifecycle.class);

            CompletableFuture<Void> stopped = CompletableFuture.runAsync(topology::stop);
            soon().until(() -> detail(context, "phase").equals("draining"));
            assertThat(probe(context, "readiness")).isEqualTo(Status.OUT_OF_SERVICE);
            assertThat(probe(context, "liveness")).isEqualTo(Status.UP);

            release.countDown();
            stopped.join();
            assertThat(probe(context, "readiness")).isEqualTo(Status.OUT_OF_SERVICE);
            topology.start();
            assertThat(probe(context, "readiness")).isEqualTo(Status.UP);
        });
    }

    @Test
    void anApplicationThatStartsTheTopologyItselfIsReadyWithoutIt() {
        runner.withPropertyValues("kedge.auto-startup=false")
                .run(context -> assertThat(probe(context, "readiness")).isEqualTo(Status.UP));
    }

    @Test
    void aGroupThatExcludesTheIndicatorIsLeftAlone() {
        runner.withPropertyValues(
                        "management.endpoint.health.group.readiness.include=readinessState",
                        "management.endpoint.health.group.readiness.exclude=topologyReadiness")
                .run(context -> {
                    context.getBean(TopologyLifecycle.class).stop();
                    assertThat(probe(context, "readiness")).isEqualTo(Status.UP);
                });
    }
}
