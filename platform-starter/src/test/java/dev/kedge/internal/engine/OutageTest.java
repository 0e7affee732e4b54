package dev.kedge.internal.engine;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.RetryLaterException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** G14: a bolt whose service is down makes few calls, and soon makes up for it. */
class OutageTest {

    @RegisterExtension
    final Rig rig = Rig.virtual();

    @RegisterExtension
    final CapturedLog log = CapturedLog.ofEngine();

    private final RigSpout orders = rig.spout("orders");
    private final RigBolt pay = rig.bolt("pay").from("orders").auto(this::call);
    private Predicate<String> down = name -> true;

    private void call(Call call) {
        if (down.test(call.inputs().get(0).payload().toString())) {
            throw new RetryLaterException("the service is down");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "tasks", "threads", "stages", "batches", "rounds", "manual"})
    void itProbesWithAFewCallsAndIsBackWithinTwoSecondsOfTheRecovery(String kind) {
        switch (kind) {
            case "tasks" -> pay.tasks(8);
            case "threads" -> pay.concurrency(50);
            case "stages" ->
                pay.concurrency(50).stage(call -> CompletableFuture.runAsync(() -> call(call), Runnable::run));
            case "batches" -> pay.batch(5, ofMillis(50));
            case "rounds" ->
                pay.ledger(new Ledger() {
                    @Override
                    public void load(List<Call> calls) {}

                    @Override
                    public void commit(List<Call> calls) {}
                });
            case "manual" ->
                pay.manual(call -> {
                    call(call);
                    call.input().ack();
                });
            default -> {}
        }
        orders.sendMany(5_000);
        rig.advance(ofMinutes(2));
        assertThat(pay.calls()).hasSizeBetween(100, 270);

        down = name -> false;
        rig.advance(ofSeconds(2));
        assertThat(orders.acked()).hasSize(5_000);
    }

    @Test
    void oneKeyIsBackAsSoon() {
        orders.send("hot", "a", "b");
        rig.advance(ofMinutes(10));
        down = name -> false;
        rig.advance(ofSeconds(2));

        assertThat(orders.acked()).containsExactly("a", "b");
    }

    @Test
    void keysThatKeepFailingDoNotHoldUpNewOnes() {
        down = name -> !name.startsWith("good");
        IntStream.range(0, 1_000).forEach(i -> orders.send(i, "bad" + i).send("g" + i, "good" + i));
        rig.advance(ofMinutes(5));
        assertThat(orders.acked()).hasSize(1_000);

        int calls = pay.calls().size();
        rig.runUntil(() -> pay.calls().size() > calls + 20);
        IntStream.range(0, 1_000).forEach(i -> orders.send("h" + i, "good again " + i));
        rig.run();
        assertThat(orders.acked()).hasSize(2_000);
    }

    @Test
    void probesGoRoundTheKeysAndFindOneThatHasRecovered() {
        orders.sendMany(30);
        rig.advance(ofMinutes(2));
        down = name -> !name.equals("17");
        rig.advance(ofSeconds(35));

        assertThat(orders.acked()).containsExactly("17");
    }

    @Test
    void probingEndsOnceTuplesAreDueToBeGivenUp() {
        pay.retry(Rig.retry(3, ofMinutes(1)));
        orders.sendMany(2_000);
        rig.advance(ofSeconds(59));
        assertThat(orders.deadLettered()).isEmpty();

        rig.advance(ofSeconds(95));
        assertThat(orders.deadLettered()).hasSize(2_000);
    }

    @Test
    void aTupleWaitsAsLongAsItIsAskedToAndOtherKeysGoOn() {
        pay.auto(call -> {
            if (Item.of(call).is("a") && call.input().attempt() == 1) {
                throw RetryLaterException.after(ofMinutes(2), "slow down");
            }
        });
        orders.send("one", "a").send("two", "b");
        rig.advance(ofSeconds(119));
        assertThat(pay.calls()).containsExactly("a", "b");

        rig.advance(ofSeconds(1));
        assertThat(orders.acked()).containsExactly("b", "a");
    }

    @Test
    void probesWaitTooWhenEveryCallIsAskedTo() {
        pay.auto(call -> {
            if (rig.clock().nanoTime() < ofSeconds(20).toNanos()) {
                throw RetryLaterException.after(ofSeconds(20), "slow down");
            }
        });
        orders.sendMany(1_000);
        rig.advance(ofSeconds(21));

        assertThat(orders.acked()).hasSize(1_000);
        assertThat(pay.calls()).hasSize(1_010);
    }

    @Test
    void aWaitThatOutlastsTheLongestOutageEndsInADeadLetter() {
        pay.retry(Rig.retry(3, ofMinutes(1))).auto(call -> {
            throw RetryLaterException.after(ofMinutes(2), "tomorrow");
        });
        orders.send("one", "a");
        rig.run();

        assertThat(orders.deadLettered()).containsExactly("a");
    }
}
