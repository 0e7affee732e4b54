package dev.kedge.internal.engine;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.NonRetryableException;
import dev.kedge.RetryLaterException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** G3, G4 and G7: a throw retries one step, in order, and as often as its kind allows. */
class RetryTest {

    @RegisterExtension
    final Rig rig = Rig.virtual();

    @RegisterExtension
    final CapturedLog log = CapturedLog.ofEngine();

    private final RigSpout orders = rig.spout("orders");

    @Test
    void laterTuplesOfAFailedKeyWaitAndOtherKeysDoNot() {
        RigBolt bolt = rig.bolt("bolt").from("orders").auto(failing("PAID", 1));
        orders.send("one", "CREATED", "PAID", "CANCELLED").send("two", "other");
        rig.run();
        assertThat(bolt.calls()).containsExactly("CREATED", "PAID", "other");

        rig.advance(ofMillis(100));
        assertThat(bolt.calls()).containsExactly("CREATED", "PAID", "other", "PAID", "CANCELLED");
    }

    @Test
    void aReadersRetryKeepsItsKeyInOrder() {
        orders.reader(call -> {
            Item item = (Item) ((RigSpout.Message) call.payload()).value();
            if (item.is("a") && call.input().attempt() == 1) {
                throw new RetryLaterException("the registry is down");
            }
            call.emit(0, item);
        });
        RigBolt bolt = rig.bolt("bolt").from("orders");
        orders.send("one", "a", "b").send("two", "other");
        rig.advance(ofSeconds(1));

        assertThat(bolt.calls()).containsExactly("other", "a", "b");
    }

    @Test
    void aBranchThatFailsDoesNotRunTheOthersAgain() {
        RigBolt charge = rig.bolt("charge").from("orders");
        RigBolt email = rig.bolt("email").from("orders").auto(failing("a", 2));
        orders.send("k", "a");
        rig.advance(ofSeconds(1));

        assertThat(charge.calls()).containsExactly("a");
        assertThat(email.calls()).containsExactly("a", "a", "a");
        assertThat(orders.acked()).containsExactly("a");
    }

    @Test
    void aFailedAttemptsEmitsAreDropped() {
        rig.bolt("bolt").from("orders").auto(call -> {
            call.emit(0, Item.of(call).child(call.input().attempt()));
            call.emitter(0).unanchored().emit(Item.of(call).child("unanchored"));
            failing("a", 1).run(call);
        });
        RigBolt leaf = rig.bolt("leaf").from("bolt");
        orders.send("k", "a");
        rig.advance(ofSeconds(1));

        assertThat(leaf.calls()).containsExactly("a.2", "a.unanchored");
    }

    @ParameterizedTest
    @ValueSource(ints = {Call.OUTBOX_LIMIT, Call.OUTBOX_LIMIT + 1})
    void emitsAreHeldBackUpToTenThousandAndFlowOnPastThat(int emits) {
        rig.bolt("bolt").from("orders").auto(call -> {
            IntStream.range(0, emits).forEach(i -> call.emit(0, call.payload()));
            failing("a", 1).run(call);
        });
        rig.bolt("leaf").from("bolt").unrecorded();
        orders.send("k", "a");
        rig.run();
        long early = rig.inputStats("leaf").acked();
        assertThat(early).isEqualTo(emits > Call.OUTBOX_LIMIT ? Call.OUTBOX_LIMIT : 0);
        assertThat(orders.acked()).isEmpty();

        rig.advance(ofSeconds(1));
        assertThat(rig.inputStats("leaf").acked()).isEqualTo(early + emits);
        assertThat(orders.acked()).containsExactly("a");
    }

    @Test
    void theBackoffDoublesWithJitterUpToItsLimit() {
        List<Long> times = new ArrayList<>();
        rig.bolt("bolt").from("orders").retry(Rig.retry(13, null)).auto(call -> {
            times.add(rig.clock().nanoTime() / 1_000_000);
            throw new IllegalStateException("broken");
        });
        orders.send("k", "a");
        rig.advance(ofHours(1));

        List<Long> waits = IntStream.range(1, times.size())
                .mapToObj(i -> times.get(i) - times.get(i - 1))
                .toList();
        assertThat(waits).hasSize(12).doesNotHaveDuplicates();
        for (int i = 0; i < waits.size(); i++) {
            long nominal = Math.min(100L << i, 30_000);
            assertThat(waits.get(i)).isBetween(nominal * 8 / 10 - 1, nominal + 1);
        }
    }

    @Test
    void tenPoisonRecordsAmongHealthyOnesGetThirtyCallsAndTenDeadLetters() {
        RigBolt bolt = rig.bolt("bolt").from("orders").auto(failing("poison", Integer.MAX_VALUE));
        IntStream.range(0, 10).forEach(i -> orders.send(i % 4, "poison").sendMany(50));
        rig.advance(ofMinutes(1));

        assertThat(bolt.calls()).filteredOn("poison"::equals).hasSize(30);
        assertThat(orders.letters()).hasSize(10);
        assertThat(orders.deadLettered()).hasSize(10).containsOnly("poison");
        assertThat(orders.acked()).hasSize(500);
    }

    @Test
    void retriesAndReplaysNeedNoNewCapacity() {
        rig.maxPending(100);
        rig.bolt("thrower").from("orders").auto(call -> {
            failing(Item.of(call).name(), 1).run(call);
            call.emit(0, call.payload());
        });
        rig.bolt("failer").from("thrower").manual(call -> {
            failing(Item.of(call).name(), 1).run(call);
            call.input().ack();
        });
        orders.sendMany(150);
        rig.run();
        assertThat(rig.engine().pending()).isEqualTo(100);

        rig.advance(ofSeconds(1));
        assertThat(orders.acked()).hasSize(150);
    }

    @Test
    void aFiveMinuteOutageStopsIntakeDeadLettersNothingLogsLittleAndEndsByItself() {
        AtomicBoolean down = new AtomicBoolean(true);
        RetryLaterException outage = new RetryLaterException("the database is down");
        rig.maxPending(1000);
        rig.bolt("store").from("orders").unrecorded().auto(call -> {
            if (down.get()) {
                throw outage;
            }
        });
        orders.sendMany(5000);
        rig.advance(ofMinutes(5));

        assertThat(rig.engine().pending()).isEqualTo(1000);
        assertThat(log.messages()).hasSizeBetween(2, 31);
        assertThat(log.messages().get(0))
                .isEqualTo("Task 0 of 'store' failed attempt 1 on stream 'default' of 'orders', from orders-0@0;"
                        + " it is an outage, and will be retried");
        assertThat(log.messages().get(1)).containsPattern("\\(\\d{2} like this were not logged\\)");

        down.set(false);
        rig.advance(ofSeconds(30));
        assertThat(orders.letters()).isEmpty();
        assertThat(orders.acked()).hasSize(5000);
    }

    @Test
    void anOutageIsGivenUpAfterMaxOutage() {
        rig.bolt("bolt").from("orders").retry(Rig.retry(1, ofMinutes(2))).auto(call -> {
            throw new RetryLaterException("down");
        });
        orders.send("k", "a");
        rig.advance(ofSeconds(119));
        assertThat(orders.letters()).isEmpty();

        rig.advance(ofSeconds(31));
        assertThat(orders.deadLettered()).containsExactly("a");
    }

    @Test
    void outagesUseUpNoAttempts() {
        RigBolt bolt = rig.bolt("bolt").from("orders").auto(call -> {
            throw call.input().attempt() % 3 == 0 ? new IllegalStateException("bug") : new RetryLaterException("down");
        });
        orders.send("k", "a");
        rig.advance(ofMinutes(5));

        assertThat(bolt.calls()).hasSize(9);
        assertThat(orders.deadLettered()).containsExactly("a");
    }

    @Test
    void anErrorOtherThanRunningOutOfMemoryIsRetriedLikeAnException() {
        rig.bolt("bolt").from("orders").auto(call -> {
            if (call.input().attempt() == 1) {
                throw new StackOverflowError();
            }
        });
        orders.send("k", "a");
        rig.advance(ofSeconds(1));

        assertThat(orders.acked()).containsExactly("a");
    }

    @Test
    void anEmitOfTheWrongTypeFailsTheCallThatMadeIt() {
        rig.bolt("bolt").from("orders").auto(call -> call.emit(0, "text"));
        orders.send("k", "a");
        rig.advance(ofSeconds(1));

        assertThat(orders.letters().get(0).failure().cause()).hasMessageContaining("but java.lang.String was emitted");
    }

    @Test
    void aFeedThatThrowsIsPolledAgainAfterABackoff() {
        AtomicInteger polls = new AtomicInteger();
        orders.onPoll(() -> {
            if (polls.incrementAndGet() <= 2) {
                throw new IllegalStateException("not ready");
            }
        });
        orders.send("k", "a");
        rig.advance(ofMillis(200));
        assertThat(polls).hasValue(2);

        rig.advance(ofMillis(100));
        assertThat(orders.acked()).containsExactly("a");
        assertThat(log.messages()).singleElement().asString().contains("'orders' failed to get its next message");
    }

    @Test
    void oneKindOfFailureDoesNotSilenceAnother() {
        rig.bolt("bolt").from("orders").auto(call -> {
            throw Item.of(call).is("fatal") ? new NonRetryableException("bad") : new RetryLaterException("down");
        });
        orders.sendMany(10).send("private key", "fatal");
        rig.advance(ofSeconds(5));

        assertThat(log.messages()).hasSize(2).noneMatch(message -> message.contains("private key"));
        assertThat(log.messages().get(1)).endsWith("from orders-0@10; its record will be dead-lettered");
    }

    private static RigBolt.Action failing(String name, int times) {
        return call -> {
            if (Item.of(call).is(name) && call.input().attempt() <= times) {
                throw new IllegalStateException("broken");
            }
        };
    }
}
