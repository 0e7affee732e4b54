package dev.kedge.internal.window;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.kedge.Bolt;
import dev.kedge.Expired;
import dev.kedge.Input;
import dev.kedge.Letter;
import dev.kedge.NonRetryableException;
import dev.kedge.OnExpire;
import dev.kedge.Pane;
import dev.kedge.Publish;
import dev.kedge.State;
import dev.kedge.TopologyOperations;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.internal.spi.WaitingLetters;
import dev.kedge.internal.state.Cluster;
import dev.kedge.internal.state.Shop.Order;
import dev.kedge.internal.state.Shop.Orders;
import dev.kedge.internal.state.store.Database;
import dev.kedge.internal.state.store.JdbcStore;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.StateRow;
import dev.kedge.testbed.PostgresServer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** The dead letters of windows and timers. */
class DueLettersTest {

    private static final String SPOUT = "__due.sum";
    private static final Namespace NOTES = new Namespace("shop/__letters.sum", Namespace.Kind.PARKED);

    @RegisterExtension
    final Cluster cluster = new Cluster();

    private final AtomicBoolean broken = new AtomicBoolean(true);

    @Bolt("sum")
    @Windowed(size = "1m")
    @Publish(topic = "sums")
    record Sum(AtomicBoolean broken) {
        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, State<Long> total) {
            total.set(total.orElse(0L) + order.amount());
        }

        @WindowEnd
        String close(Pane<String, Long> pane) {
            if (broken.get()) {
                throw new NonRetryableException("No rate for " + pane.key());
            }
            return pane.key();
        }
    }

    @Bolt("sum")
    @Publish(topic = "sums")
    record Timed(AtomicBoolean broken) {
        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, State<Long> total) {
            total.set(order.amount());
            total.expireAt(order.time().plusSeconds(1));
        }

        @OnExpire
        String expire(Expired<String, Long> expired) {
            if (broken.get()) {
                throw new NonRetryableException("No rate");
            }
            return expired.key();
        }
    }

    /** Each merchant's order is a minute after that of the one before. */
    private Cluster.Replica startWithLetters(Class<?> bolt, List<String> merchants) {
        Cluster.Replica replica = cluster.with(AtomicBoolean.class, broken).start(Orders.class, bolt);
        for (int i = 0; i < merchants.size(); i++) {
            cluster.topic("orders").send(new Order("o" + i, merchants.get(i), 5, timeOf(i)));
        }
        cluster.topic("orders")
                .send(new Order("last", "open", 5, timeOf(merchants.size()).plusSeconds(30)));
        cluster.runFor(3);
        assertThat(cluster.letters).hasSameSizeAs(merchants);
        broken.set(false);
        return replica;
    }

    private static Instant timeOf(int order) {
        return Cluster.START.minusSeconds(86_400).plusSeconds(60L * order);
    }

    private static List<Letter> letters(TopologyOperations operations) {
        try (Stream<Letter> letters = operations.deadLetters(SPOUT)) {
            return letters.toList();
        }
    }

    private static Predicate<Letter> of(String... merchants) {
        return letter -> List.of(merchants).contains(String.valueOf(letter.key()));
    }

    private long count(Cluster.Replica replica) {
        replica.bean(WaitingLetters.class).counts();
        cluster.runFor(6);
        return replica.bean(WaitingLetters.class).counts().get(SPOUT);
    }

    @ParameterizedTest
    @ValueSource(strings = {"memory", "h2", "postgres"})
    void panesAreListedWithTheirErrorsAndEachIsTakenByOneCaller(String store) {
        if (!store.equals("memory")) {
            assumeTrue(store.equals("h2") || PostgresServer.available());
            Database database = new Database(
                    store.equals("h2")
                            ? new DriverManagerDataSource("jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1")
                            : new SingleConnectionDataSource(
                                    PostgresServer.shared().newDatabase(), true),
                    new Database.Options(true, false, true));
            database.check();
            cluster.store = new JdbcStore(database);
        }
        Cluster.Replica first = startWithLetters(Sum.class, List.of("a", "b", "c", "d"));
        TopologyOperations one = first.bean(TopologyOperations.class);
        Cluster.Replica second = cluster.start(Orders.class, Sum.class);
        TopologyOperations other = second.bean(TopologyOperations.class);

        assertThat(letters(other)).extracting(Letter::key).containsExactly("a", "b", "c", "d");
        Letter letter = letters(other).get(0);
        assertThat(letter.value()).isEqualTo(new Pane<>("a", timeOf(0), timeOf(1), 5L));
        assertThat(letter.component()).isEqualTo("sum");
        assertThat(letter.error()).isEqualTo("dev.kedge.NonRetryableException: No rate for a");
        assertThat(letter.recordId()).isEqualTo(cluster.letters.get(0).id());
        assertThat(letter.time()).isBetween(Cluster.START, cluster.now());
        assertThat(count(second)).isEqualTo(4);

        // The other replica replays "b" after this one has read it.
        long discarded = one.discardDeadLetters(SPOUT, each -> {
            other.replayDeadLetters(SPOUT, of("b"));
            return of("b", "c").test(each);
        });

        assertThat(discarded).isOne();
        assertThat(count(second)).isEqualTo(2);
        assertThat(cluster.published("sums", String.class)).containsExactly("b");
        assertThat(other.replayDeadLetters(SPOUT)).isEqualTo(2);
        assertThat(count(first)).isZero();
        assertThat(cluster.published("sums", String.class)).containsExactlyInAnyOrder("a", "b", "d");
        assertThat(cluster.store.hasRows(NOTES)).isFalse();
        assertThat(cluster.store.hasRows(new Namespace(NOTES.bolt(), Namespace.Kind.DEAD)))
                .isFalse();
    }

    @Test
    void anExpiredValueThatFailsAgainGetsAnotherLetter() {
        TopologyOperations operations =
                startWithLetters(Timed.class, List.of("a")).bean(TopologyOperations.class);
        Letter before = letters(operations).get(0);
        assertThat(before.value()).isEqualTo(new Expired<>("a", timeOf(0).plusSeconds(1), 5L));
        broken.set(true);

        assertThat(operations.replayDeadLetters(SPOUT, of("a"))).isOne();
        cluster.runFor(2);

        assertThat(letters(operations)).singleElement().satisfies(again -> {
            assertThat(again.id()).isNotEqualTo(before.id());
            assertThat(again.recordId()).isEqualTo(before.recordId());
        });
    }

    @Test
    void aTestThatThrowsLeavesItsLetterAndKeepsWhatWasDoneBefore() {
        TopologyOperations operations =
                startWithLetters(Sum.class, List.of("a", "b", "c")).bean(TopologyOperations.class);

        assertThatIllegalStateException()
                .isThrownBy(() -> operations.discardDeadLetters(
                        SPOUT, letter -> of("a").test(letter) || Integer.parseInt((String) letter.key()) > 0))
                .withMessageStartingWith("The discarding of '__due.sum' stopped after 1 dead letters");

        assertThat(letters(operations)).extracting(Letter::key).containsExactly("b", "c");
    }

    @Test
    void pagesAndChoicesGoOnPastWhatIsReadAtOnce() {
        List<String> merchants =
                IntStream.range(0, DueRows.PAGE + 20).mapToObj(i -> "m" + i).toList();
        Cluster.Replica replica = startWithLetters(Sum.class, merchants);
        WaitingLetters waiting = replica.bean(WaitingLetters.class);

        List<Object> keys = new ArrayList<>();
        String cursor = null;
        do {
            WaitingLetters.Page page = waiting.page(SPOUT, cursor, letter -> true, DueRows.PAGE + 1, 1_000);
            page.letters().forEach(letter -> keys.add(letter.key()));
            cursor = page.next();
        } while (cursor != null);

        assertThat(keys).isEqualTo(merchants);
        assertThat(replica.bean(TopologyOperations.class).discardDeadLetters(SPOUT, of("m1", "m510")))
                .isEqualTo(2);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> waiting.page(SPOUT, "0.0.0", letter -> true, 1, 1))
                .withMessageContaining("cursor");
    }

    @Test
    void theErrorOfAKeyThatIsClearedGoesToo() {
        Cluster.Replica replica = startWithLetters(Sum.class, List.of("a", "b"));

        replica.bean(TopologyOperations.class).clearState("sum", "a");

        assertThat(count(replica)).isOne();
        assertThat(cluster.store.rows(NOTES, null, 9))
                .singleElement()
                .satisfies(note -> assertThat(note.value()).contains("No rate for b"));
    }

    @Test
    void aNoteIsStoredAsItWasAndAPaneWithoutOneIsStillALetter() {
        TopologyOperations operations =
                startWithLetters(Sum.class, List.of("a", "b")).bean(TopologyOperations.class);
        UUID pane = cluster.store
                .rows(new Namespace("shop/sum", Namespace.Kind.DEAD), null, 1)
                .get(0)
                .id();
        cluster.store.deleteDue(NOTES, StateRow.NEVER, 9);

        cluster.store.put(
                NOTES,
                new StateRow(
                        UUID.nameUUIDFromBytes(("failure of " + pane).getBytes(UTF_8)),
                        7,
                        "\"" + pane + "\"",
                        "{\"version\":1,\"component\":\"sum\",\"error\":\"E: e\",\"stackTrace\":\"at\",\"time\":7}",
                        0,
                        StateRow.NEVER));

        assertThat(letters(operations))
                .extracting(Letter::component, Letter::error, Letter::stackTrace, Letter::time)
                .containsExactly(
                        tuple("sum", "E: e", "at", Instant.ofEpochMilli(7)), tuple(null, null, null, timeOf(2)));
    }
}
