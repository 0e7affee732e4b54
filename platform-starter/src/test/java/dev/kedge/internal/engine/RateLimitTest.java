package dev.kedge.internal.engine;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Grouping;
import dev.kedge.RetryLaterException;
import dev.kedge.internal.scheduler.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** G14, within one replica. */
class RateLimitTest {

    @RegisterExtension
    final Rig rig = Rig.virtual();

    private final RigSpout orders = rig.spout("orders");
    private final List<Long> calls = new ArrayList<>();

    private RigBolt limited(String rate) {
        RateLimiter limiter = new RateLimiter(Rate.parse(rate));
        limiter.share(1, Scheduler.NEVER);
        return rig.bolt("pay").from("orders").limitedBy(limiter).auto(call -> note());
    }

    private void note() {
        calls.add(rig.clock().nanoTime());
    }

    private long mostIn(Duration window) {
        return calls.stream()
                .mapToLong(from -> calls.stream()
                        .filter(at -> at >= from && at < from + window.toNanos())
                        .count())
                .max()
                .orElseThrow();
    }

    @ParameterizedTest
    @CsvSource({"1, 1", "4, 1", "1, 100", "3, 20"})
    void tasksAndThreadsShareTheRateAndUseNearlyAllOfIt(int tasks, int concurrency) {
        limited("50/s").tasks(tasks).concurrency(concurrency);
        orders.sendMany(400);
        rig.advance(ofMillis(8_300));

        assertThat(orders.acked()).hasSize(400);
        assertThat(mostIn(ofSeconds(1))).isBetween(48L, 50L);
    }

    @Test
    void oneBusyTaskGetsTheWholeRate() {
        limited("50/s").tasks(8);
        IntStream.range(0, 100).forEach(i -> orders.send("hot", "n" + i));
        rig.advance(ofMillis(2_100));

        assertThat(orders.acked()).hasSize(100);
    }

    @Test
    void idleTimeIsNotSavedUpForABurst() {
        limited("600/m").concurrency(100);
        rig.advance(ofMinutes(10));
        orders.sendMany(100);
        rig.advance(ofSeconds(11));

        assertThat(orders.acked()).hasSize(100);
        assertThat(mostIn(ofSeconds(1))).isLessThanOrEqualTo(11);
    }

    @Test
    void retriesCount() {
        limited("10/s").auto(call -> {
            note();
            if (call.input().attempt() < 3) {
                throw new IllegalStateException("not yet");
            }
        });
        orders.sendMany(20);
        rig.advance(ofSeconds(7));

        assertThat(orders.acked()).hasSize(20);
        assertThat(calls).hasSize(60);
        assertThat(mostIn(ofSeconds(1))).isLessThanOrEqualTo(10);
    }

    @Test
    void aBatchIsOneCall() {
        RigBolt pay = limited("2/s").batch(10, ofMillis(50));
        orders.sendMany(100);
        rig.advance(ofSeconds(6));

        assertThat(orders.acked()).hasSize(100);
        assertThat(pay.calls()).hasSizeLessThanOrEqualTo(11);
        assertThat(mostIn(ofSeconds(1))).isLessThanOrEqualTo(2);
    }

    @Test
    void waitingIsNoTimeoutAndNoAttempt() {
        rig.messageTimeout(ofSeconds(1));
        RigBolt pay = limited("1/m").concurrency(10).stage(call -> CompletableFuture.completedStage(null));
        orders.sendMany(5);
        rig.advance(ofMinutes(5));

        assertThat(orders.acked()).hasSize(5);
        assertThat(pay.tuples()).hasSize(5).allMatch(tuple -> tuple.attempt() == 1);
    }

    @Test
    void anotherHandlerOfTheTaskDoesNotWait() {
        RigSpout refunds = rig.spout("refunds");
        limited("1/m")
                .from("refunds", Grouping.INHERIT)
                .handlingLastInput(Handler.of(call -> null, Handler.Mode.AUTO, Rig.RETRY));
        orders.sendMany(3);
        rig.run();
        refunds.send("other", "refund");
        rig.run();

        assertThat(refunds.acked()).containsExactly("refund");
        assertThat(orders.acked()).hasSize(1);
    }

    @Test
    void skippedDuplicatesUseNoneOfTheRate() {
        limited("1/s").auto(call -> {
            if (Integer.parseInt(call.payload().toString()) < 1000) {
                call.markDuplicate();
            } else {
                note();
            }
        });
        orders.sendMany(1003);
        rig.advance(ofMillis(2_500));

        assertThat(orders.acked()).hasSize(1003);
        assertThat(mostIn(ofSeconds(1))).isEqualTo(1);
    }

    @Test
    void callsThatWaitedForTheirStateAreNotMadeAllAtOnce() {
        boolean[] slow = {true};
        limited("10/s").concurrency(50).ledger(new Ledger() {
            @Override
            public void load(List<Call> loaded) {
                rig.clock().spend(slow[0] ? ofMillis(950) : Duration.ZERO);
                slow[0] = false;
            }

            @Override
            public void commit(List<Call> committed) {}
        });
        orders.sendMany(40);
        rig.advance(ofSeconds(7));

        assertThat(orders.acked()).hasSize(40);
        assertThat(mostIn(ofMillis(50))).isEqualTo(1);
    }

    @Test
    void aWaitThatOneCallIsAskedForHoldsAllCalls() {
        limited("50/s").tasks(2).auto(call -> {
            note();
            if (calls.size() == 10) {
                throw RetryLaterException.after(ofSeconds(40), "slow down");
            }
        });
        orders.sendMany(100);
        rig.advance(ofSeconds(43));

        assertThat(orders.acked()).hasSize(100);
        assertThat(calls.get(10) - calls.get(9))
                .isGreaterThanOrEqualTo(ofSeconds(40).toNanos());
    }

    @Test
    void noCallIsMadeWithoutAShare() {
        RateLimiter limiter = new RateLimiter(Rate.parse("50/s"));
        rig.bolt("pay").from("orders").limitedBy(limiter).auto(call -> note());
        orders.sendMany(100);
        rig.advance(ofSeconds(5));
        assertThat(calls).isEmpty();

        limiter.share(2, ofSeconds(7).toNanos());
        rig.advance(ofSeconds(60));
        assertThat(calls).hasSizeBetween(45, 50);
    }
}
