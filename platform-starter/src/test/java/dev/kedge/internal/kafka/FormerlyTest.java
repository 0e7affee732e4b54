package dev.kedge.internal.kafka;

import static dev.kedge.internal.kafka.App.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kedge.Bolt;
import dev.kedge.Expired;
import dev.kedge.Idempotent;
import dev.kedge.Input;
import dev.kedge.InvalidTopologyException;
import dev.kedge.NonRetryableException;
import dev.kedge.OnExpire;
import dev.kedge.Origin;
import dev.kedge.Pane;
import dev.kedge.Read;
import dev.kedge.Spout;
import dev.kedge.State;
import dev.kedge.StateStore;
import dev.kedge.Tuple;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.autoconfigure.KedgeChangeAutoConfiguration;
import dev.kedge.internal.kafka.App.Replica;
import dev.kedge.internal.spi.Troubles;
import dev.kedge.testbed.PostgresServer;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.MemberDescription;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;

/** A release that renames every component, on a real broker and PostgreSQL. */
@EnabledIf("dev.kedge.testbed.PostgresServer#available")
@Execution(ExecutionMode.CONCURRENT)
class FormerlyTest extends WithHops {

    private static final Instant THEN = Instant.parse("2010-12-01T08:00:00Z");

    private final Probe probe = new Probe();

    record Sale(String shop, Instant time) {}

    record Result(String shop, String text) {}

    /** A record is a shop and a second. */
    @Spout(name = "${spout}", formerly = "in", topics = "${in}", eventTime = "time")
    static class Sales {
        @Read
        Sale read(String text) {
            return new Sale(text.substring(0, 1), THEN.plusSeconds(Long.parseLong(text.substring(1))));
        }
    }

    @Bolt(name = "${total}", formerly = "total")
    static class Total {
        @Autowired
        Probe probe;

        @Input(from = "${spout}", groupBy = "shop")
        void add(Sale sale, State<Long> total) {
            probe.action.accept("total " + sale.shop());
            total.set(total.orElse(0L) + 1);
            total.expireAt(THEN.plusSeconds(90));
        }

        @OnExpire
        Result expired(Expired<String, Long> total) {
            return new Result(total.key(), "total " + total.key() + "=" + total.value());
        }
    }

    @Bolt(name = "${minute}", formerly = "minute")
    @Windowed(size = "1m", lateness = "5s")
    static class Minute {
        @Input(from = "${spout}", groupBy = "shop")
        void add(Sale sale, State<Long> count) {
            count.set(count.orElse(0L) + 1);
        }

        @WindowEnd
        Result close(Pane<String, Long> pane) {
            return new Result(pane.key(), "minute " + pane.key() + "=" + pane.value());
        }
    }

    @Bolt(name = "${report}", formerly = "report")
    static class Report {
        @Autowired
        Probe probe;

        @Input(from = "${total}", groupBy = "shop")
        @Input(from = "${minute}", groupBy = "shop")
        @Idempotent
        void take(Result result, Tuple tuple) {
            probe.seen.add(tuple);
        }
    }

    @Bolt(name = "${audit}", formerly = "audit")
    static class Audit {
        @Autowired
        Probe probe;

        @Input(from = "${spout}")
        void check(Sale sale, Tuple tuple) {
            probe.action.accept("audit " + sale.shop());
            probe.held.put(sale.shop(), tuple);
        }
    }

    @ImportAutoConfiguration(KedgeChangeAutoConfiguration.class)
    static class Comparing {}

    @Spout(name = "${spout}", formerly = "${formerly:}", topics = "${in}")
    static class Texts {
        @Read
        String read(String text) {
            return text;
        }
    }

    @BeforeEach
    void shareADatabase() {
        app.partitions(2)
                .with(
                        "url=" + PostgresServer.shared().newDatabase(),
                        "kedge.hops.partitions=2",
                        "kedge.idle-timeout=1h");
    }

    /** Each component has its first name and the suffix. */
    private Replica start(String suffix) {
        app.with("spout=in" + suffix);
        Stream.of("total", "minute", "report", "audit").forEach(name -> app.with(name + "=" + name + suffix));
        return app.start(
                probe,
                Comparing.class,
                RollbackTest.Pool.class,
                Sales.class,
                Total.class,
                Minute.class,
                Report.class,
                Audit.class);
    }

    private static Optional<Long> total(Replica replica, String bolt, String shop) {
        return replica.context().getBean(StateStore.class).get(bolt, shop, Long.class);
    }

    private void assertResultsOnceTimeHasPassed(String... results) {
        app.send(0, "z100");
        app.send(1, "z100");
        eventually()
                .untilAsserted(() -> assertThat(probe.seen)
                        .extracting(tuple -> tuple.payload(Result.class).text())
                        .filteredOn(text -> !text.startsWith("total z"))
                        .containsExactlyInAnyOrder(results));
    }

    @Test
    void stateTimersWindowsOffsetsBacklogsAndLettersOutlastARename() {
        probe.action = step -> {
            if (step.equals("audit b") || step.equals("total c")) {
                throw new NonRetryableException("Not yet");
            }
        };
        Replica first = start("");
        app.send(0, "a0", "b0", "c0");
        awaitLetters("total", 1);
        Stream.of("total", "minute").forEach(this::awaitDrained);
        first.operations().pause("__hop.total");
        first.operations().pause("__hop.minute");
        app.send(0, "a1", "a2");
        app.awaitNoLag();
        String idBefore = probe.held.get("a").id();
        first.close();
        assertThat(app.topics.lag(hop("total"), hop("total"))).isPositive();

        probe.action = step -> {};
        probe.held.clear();
        Replica second = start("2");
        assertThat(second.operations().replayDeadLetters("in2")).isOne();
        assertThat(second.operations().replayDeadLetters("__hop.total2")).isOne();
        eventually()
                .until(() -> probe.held.containsKey("b")
                        && total(second, "total2", "c").isPresent());

        assertThat(probe.held).as("only the letter is read again").containsOnlyKeys("b");
        assertThat(probe.held.get("b").sourceComponent()).isEqualTo("in2");
        assertThat(List.of(idBefore, probe.held.get("b").id())).allMatch(id -> id.endsWith("/in:default:0"));
        assertResultsOnceTimeHasPassed("total a=3", "total b=1", "total c=1", "minute a=3", "minute b=1", "minute c=1");
        assertThat(probe.seen).allSatisfy(tuple -> {
            String bolt = tuple.payload(Result.class).text().split(" ", -1)[0];
            assertThat(tuple.id()).matches("%1$s@[-0-9a-f]+/__due.%1$s:default:0/%1$s:default:0".formatted(bolt));
            assertThat(tuple.origins()).extracting(Origin::spout).containsExactly("__due." + bolt + "2");
        });
        assertThat(AdminCalls.await(app.topics.admin().listTopics().names()))
                .filteredOn(topic -> topic.startsWith(app.name + "."))
                .noneMatch(topic -> topic.substring(app.name.length()).contains("2"));
        assertThat(second.context().getBeansOfType(Troubles.class).values())
                .flatMap(Troubles::troubles)
                .noneMatch(trouble -> trouble.contains("'in") || trouble.contains("'total") || trouble.contains("hop"));
    }

    @Test
    void replicasWithTheOldAndTheNewNamesAreExactSideBySide() {
        Replica old = start("");
        Replica next = start("2");
        Stream.of("total", "minute", "report").forEach(bolt -> awaitOwners(bolt, old, next));
        eventually()
                .until(() -> Stream.of(old, next)
                        .allMatch(replica -> replica.status().partitions().stream()
                                .anyMatch(each -> each.topic().equals(app.in))));
        List<String> shops = List.of("a", "b", "c", "d", "e", "f");
        for (int partition = 0; partition < 2; partition++) {
            app.send(
                    partition,
                    shops.stream()
                            .flatMap(shop -> App.numbered(shop, 20).stream())
                            .sorted(Comparator.comparing(text -> Integer.parseInt(text.substring(1))))
                            .toList());
        }

        assertResultsOnceTimeHasPassed(shops.stream()
                .flatMap(shop -> Stream.of("total " + shop + "=40", "minute " + shop + "=40"))
                .toArray(String[]::new));
        assertThat(probe.seen)
                .allSatisfy(tuple -> assertThat(tuple.origins())
                        .as("each replica sees its own names, whichever sent the tuple")
                        .extracting(Origin::spout)
                        .containsExactly("__due." + tuple.sourceComponent()));
        assertThat(probe.seen.stream()
                        .map(tuple -> tuple.sourceComponent().endsWith("2"))
                        .collect(Collectors.toSet()))
                .hasSize(2);
        assertClientsEndWith(app.group, "-kedge-in-0");
        assertClientsEndWith(hop("total"), "-kedge-__hop.total-0");
    }

    @Test
    void startUpStopsIfASpoutHasOffsetsUnderBothNames() {
        app.send(0, "a");
        for (String name : List.of("in", "orders")) {
            try (Replica replica = app.with("spout=" + name).start(Comparing.class, Texts.class)) {
                replica.awaitPartitions(2);
                eventually().until(() -> app.topics.lag(app.name + "." + name, app.in) == 0);
            }
        }
        app.with("formerly=in");

        assertThatThrownBy(() -> app.start(Comparing.class, Texts.class))
                .rootCause()
                .isInstanceOf(InvalidTopologyException.class)
                .hasMessageContaining(
                        "'orders' was formerly 'in', but the group '" + app.name + ".orders' has offsets too");

        AdminCalls.await(app.topics
                .admin()
                .deleteConsumerGroups(List.of(app.name + ".orders"))
                .all());
        app.start(Comparing.class, Texts.class).awaitPartitions(2);
    }

    /** Replicas count each other by these. */
    private void assertClientsEndWith(String group, String suffix) {
        assertThat(AdminCalls.await(app.topics
                                .admin()
                                .describeConsumerGroups(List.of(group))
                                .all())
                        .get(group)
                        .members())
                .extracting(MemberDescription::clientId)
                .hasSize(2)
                .allMatch(id -> id.endsWith(suffix));
    }
}
