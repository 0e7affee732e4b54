package dev.kedge.internal.engine;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.RetryLaterException;
import dev.kedge.Tuple;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** G9: a slow bolt holds back what feeds it, and nothing else. */
class BackpressureTest {

    @RegisterExtension
    final Rig rig = Rig.virtual().queueSize(1);

    private final RigSpout orders = rig.spout("orders");
    private final CompletableFuture<Void> unblocked = new CompletableFuture<>();

    @Test
    void fullQueuesStopIntakeButNotPolling() {
        AtomicInteger polls = new AtomicInteger();
        orders.onPoll(polls::incrementAndGet);
        rig.bolt("etl").from("orders").passOn();
        RigBolt blocked = rig.bolt("blocked").from("etl").stage(call -> unblocked);
        orders.sendMany(1000);
        rig.run();
        assertThat(rig.engine().pending()).isLessThan(20);
        assertThat(rig.stats("orders", 0).isBackpressured()).isTrue();

        int before = polls.get();
        orders.intake().wake();
        rig.run();
        assertThat(polls).hasValue(before + 1);

        unblocked.complete(null);
        rig.run();
        assertThat(blocked.calls())
                .isEqualTo(IntStream.range(0, 1000).mapToObj(String::valueOf).toList());
    }

    @Test
    void ticksAndAcksGoOnBesideABlockedBolt() {
        List<Tuple> held = new ArrayList<>();
        AtomicInteger ticks = new AtomicInteger();
        rig.messageTimeout(ofHours(1));
        rig.bolt("flusher")
                .from("orders")
                .manual(call -> held.add(call.input()))
                .tick(ofSeconds(1), tick -> {
                    tick.emit(0, new Item(null, "tick " + ticks.incrementAndGet()));
                    if (ticks.get() == 10) {
                        held.forEach(Tuple::ack);
                    }
                });
        rig.bolt("blocked").from("flusher").stage(call -> unblocked);
        orders.sendMany(5);
        rig.advance(ofSeconds(20));

        assertThat(rig.stats("flusher", 0).isBackpressured()).isTrue();
        assertThat(ticks).hasValue(20);
        assertThat(orders.acked()).hasSize(5);
    }

    @Test
    void ticksThatFallDueWhileATaskIsBusyBecomeOneAndKeepTheirPeriod() {
        List<Long> ticks = new ArrayList<>();
        rig.bolt("bolt")
                .from("orders")
                .auto(call -> rig.clock().spend(ofMillis(10_500)))
                .tick(ofSeconds(1), tick -> {
                    ticks.add(rig.clock().nanoTime() / 1_000_000);
                    throw new IllegalStateException("a tick that throws is not retried");
                });
        rig.run();
        orders.send("k", "a");
        rig.advance(ofSeconds(12));

        assertThat(ticks).containsExactly(10_500L, 11_000L, 12_000L);
    }

    @Test
    void whatTicksEmitInFrontOfABlockedBoltIsBounded() {
        rig.messageTimeout(ofHours(1));
        rig.bolt("clock").from("orders").tick(ofMillis(10), tick -> {
            IntStream.range(0, 100).forEach(i -> tick.emit(0, new Item(null, "tick")));
        });
        rig.bolt("blocked").from("clock").stage(call -> unblocked);
        rig.advance(ofSeconds(10));

        assertThat(rig.stats("clock", 0).emitted(0)).isBetween(100L, (long) Router.MOST_BUFFERED);
    }

    @Test
    void unanchoredTuplesThatBackOffHoldBackTheirSender() {
        rig.bolt("etl").from("orders").auto(call -> call.emitter(0).unanchored().emit(call.payload()));
        rig.bolt("audit").from("etl").auto(call -> {
            throw new RetryLaterException("down");
        });
        orders.sendMany(1000);
        rig.advance(ofMinutes(1));

        assertThat(orders.acked()).hasSizeBetween(1, 20);
    }

    @Test
    void replaysDoNotPileUpInFrontOfABlockedBolt() {
        rig.messageTimeout(ofDays(1));
        rig.bolt("failing").from("orders").manual(call -> call.input().fail(new RetryLaterException("down")));
        rig.bolt("blocked").from("orders").stage(call -> unblocked);
        orders.send("k", "a");
        rig.advance(ofHours(1));

        assertThat(rig.stats("orders", 0).emitted(0)).isBetween(2L, 5L);
    }

    @Test
    void anIdleTopologyHasNothingToDo() {
        rig.bolt("batch").from("orders").batch(10, ofMillis(50)).passOn();
        rig.bolt("manual").from("batch").manual(call -> call.input().ack());
        orders.sendMany(5);
        rig.advance(ofMinutes(1));
        assertThat(orders.acked()).hasSize(5);

        rig.clock().spend(ofDays(1));
        assertThat(rig.clock().step()).isFalse();
    }
}
