package dev.kedge.internal.kafka;

import static dev.kedge.internal.kafka.App.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.InvalidTopologyException;
import dev.kedge.NonRetryableException;
import dev.kedge.Read;
import dev.kedge.RetryLaterException;
import dev.kedge.Spout;
import dev.kedge.State;
import dev.kedge.StateStore;
import dev.kedge.internal.kafka.App.Replica;
import dev.kedge.internal.spi.Troubles;
import java.nio.file.Path;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.jdbc.DataSourceBuilder;
import org.springframework.context.annotation.Bean;

/** Tuples that are in a hop when a release changes the inputs of its bolt. */
@Tag("slow")
class ChangedHopTest extends WithHops {

    record Sale(String shop, String name) {}

    static class Database {
        @Bean
        DataSource database(@Value("${database}") String url) {
            return DataSourceBuilder.create().url(url).build();
        }
    }

    @Spout(name = "in", topics = "${in}")
    static class Sales {
        @Read
        Sale read(String name) {
            return new Sale("shop", name);
        }
    }

    @Bolt("step")
    static class Step {
        @Input(from = "in")
        Sale pass(Sale sale) {
            return sale;
        }
    }

    private static void count(Probe probe, Sale sale, State<Long> count) {
        probe.action.accept(sale.name());
        count.set(count.orElse(0L) + 1);
    }

    @Bolt("count")
    record Direct(Probe probe) {
        @Input(from = "in", groupBy = "shop")
        void add(Sale sale, State<Long> count) {
            count(probe, sale, count);
        }
    }

    @Bolt("count")
    record Behind(Probe probe) {
        @Input(from = "step", groupBy = "shop")
        void add(Sale sale, State<Long> count) {
            count(probe, sale, count);
        }
    }

    @Bolt("count")
    record Both(Probe probe) {
        @Input(from = "in", groupBy = "shop")
        @Input(from = "step", groupBy = "shop")
        void add(Sale sale, State<Long> count) {
            count(probe, sale, count);
        }
    }

    @BeforeEach
    void shareADatabase(@TempDir Path directory) {
        app.with("database=jdbc:h2:file:" + directory.resolve("state"));
    }

    private static long counted(Replica replica) {
        return replica.context()
                .getBean(StateStore.class)
                .get("count", "shop", Long.class)
                .orElse(0L);
    }

    /** Leaves a dead letter for "bad", and the tuples of "a" and "b" in the hop. */
    private void leaveABacklog(Class<?>... beans) {
        Probe probe = new Probe();
        probe.action = name -> {
            throw name.equals("bad") ? new NonRetryableException("Bad") : new RetryLaterException("Held up");
        };
        app.partitions(1).send(0, "bad");
        Replica old = app.start(probe, beans);
        eventually()
                .ignoreExceptions()
                .until(() -> !app.topics.read(app.name + ".count-dlt").isEmpty());
        awaitDrained("count");
        app.send(0, "a", "b");
        app.awaitNoLag();
        old.close();
    }

    @Test
    void aReleaseThatInsertsABoltTakesTheBacklogAndTheLettersOfTheEarlierInput() {
        leaveABacklog(Database.class, Sales.class, Direct.class);

        Replica next = app.start(Database.class, Sales.class, Step.class, Behind.class);
        assertThat(next.operations().replayDeadLetters("__hop.count", letter -> letter.value() instanceof Sale))
                .isOne();
        eventually().until(() -> counted(next) == 3);
        next.close();

        app.topics.admin().deleteConsumerGroups(List.of(app.group));
        eventually().until(() -> app.topics.committed(app.group, app.in).isEmpty());
        Replica rereading = app.start(Database.class, Sales.class, Step.class, Behind.class);
        app.send(0, "c");
        awaitDrained("count");
        assertThat(counted(rereading)).isEqualTo(4);
    }

    @Test
    void theTuplesOfAnInputThatRanBesideAnotherAreNotTakenForThatOnes() {
        leaveABacklog(Database.class, Sales.class, Step.class, Both.class);

        assertThatThrownBy(() -> app.start(Database.class, Sales.class, Step.class, Behind.class))
                .hasRootCauseInstanceOf(InvalidTopologyException.class)
                .hasStackTraceContaining("kedge.components.[__hop.count].retry.max-outage");

        app.with("kedge.components.[__hop.count].retry.max-outage=100ms");
        Replica next = app.start(Database.class, Sales.class, Step.class, Behind.class);
        awaitDrained("count");
        assertThat(counted(next)).isEqualTo(2);
        assertThat(next.operations()
                        .discardDeadLetters(
                                "__hop.count", letter -> letter.error().contains("does not have")))
                .isEqualTo(2);
    }

    @Test
    void aReplicaThatMeetsATupleOfAnInputThatItLacksSaysSoInHealth() {
        Probe rejecting = Probe.rejecting(name -> true);
        app.partitions(1).send(0, "bad");
        Replica withStep = app.start(rejecting, Database.class, Sales.class, Step.class, Behind.class);
        awaitLetters("count", 1);
        awaitDrained("count");
        withStep.close();

        Replica without = app.start(Database.class, Sales.class, Direct.class);
        without.operations().replayDeadLetters("__hop.count");

        eventually()
                .untilAsserted(() -> assertThat(without.context().getBeanProvider(Troubles.class).stream()
                                .flatMap(each -> each.troubles().stream()))
                        .anyMatch(trouble ->
                                trouble.contains("holds unfinished tuples that this release will not read")));
    }
}
