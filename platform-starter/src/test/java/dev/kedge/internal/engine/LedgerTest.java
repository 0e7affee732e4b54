package dev.kedge.internal.engine;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.NonRetryableException;
import dev.kedge.RetryLaterException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls that change state: nothing leaves them before it is committed. */
class LedgerTest {

    @RegisterExtension
    final Rig rig = Rig.virtual();

    private final List<List<String>> commits = new ArrayList<>();
    private final RigSpout orders = rig.spout("orders");
    private final RigBolt bolt = rig.bolt("bolt").from("orders").passOn().ledger(new Ledger() {
        @Override
        public void load(List<Call> calls) {
            onLoad.accept(names(calls));
        }

        @Override
        public void commit(List<Call> calls) {
            onCommit.accept(names(calls));
            commits.add(names(calls));
        }
    });
    private final RigBolt leaf = rig.bolt("leaf").from("bolt");
    private Consumer<List<String>> onLoad = names -> {};
    private Consumer<List<String>> onCommit = names -> {};

    @Test
    void tuplesThatAreAtHandAreCommittedTogetherWithoutWaitingForMore() {
        arriveTogether("a1", "b1", "a2");
        rig.run();

        assertThat(commits).containsExactly(List.of("a1", "b1", "a2"));
        assertThat(leaf.calls()).containsExactly("a1", "b1", "a2");
    }

    @Test
    void nothingIsReleasedWhileTheCommitFails() {
        onCommit = names -> {
            throw new RetryLaterException("the database is down");
        };
        arriveTogether("a1", "a2");
        rig.advance(ofMinutes(5));
        assertThat(leaf.calls()).isEmpty();
        assertThat(orders.outcomes()).isEmpty();

        onCommit = names -> {};
        rig.advance(ofSeconds(30));
        assertThat(leaf.calls()).containsExactly("a1", "a2");
    }

    @Test
    void aCallThatThrowsHoldsBackOnlyTheLaterCallsOfItsKey() {
        bolt.auto(call -> {
            if (Item.of(call).is("a2") && call.input().attempt() == 1) {
                throw new IllegalStateException("once");
            }
        });
        arriveTogether("a1", "a2", "a3", "b1");
        rig.advance(ofSeconds(1));

        assertThat(commits.get(0)).containsExactly("a1", "b1");
        assertThat(commits.stream().flatMap(List::stream)).containsExactly("a1", "b1", "a2", "a3");
    }

    @Test
    void aConflictRunsTheCallsAgainWithoutUsingUpAnAttempt() {
        AtomicInteger conflicts = new AtomicInteger(10);
        onCommit = names -> {
            if (conflicts.getAndDecrement() > 0) {
                throw new Ledger.Conflict("another replica wrote");
            }
        };
        arriveTogether("a1");
        rig.advance(ofMillis(20));
        assertThat(bolt.calls()).as("it backs off").hasSizeBetween(4, 6);
        assertThat(rig.stats("orders", 0).openRecords().get(0).lastFailure()).isNull();
        rig.runUntil(() -> bolt.calls().size() == 10);
        assertThat(rig.stats("orders", 0).openRecords().get(0).lastFailure().cause())
                .isInstanceOf(Ledger.Conflict.class);
        rig.advance(ofSeconds(1));

        assertThat(rig.inputStats(bolt.component().name()).conflicts()).isEqualTo(10);
        assertThat(bolt.calls()).hasSize(11);
        assertThat(bolt.tuple("a1").attempt()).isEqualTo(1);
        assertThat(leaf.calls()).containsExactly("a1");
    }

    @Test
    void aFailureOnStateThatWasNeverCommittedDoesNotCount() {
        AtomicBoolean stale = new AtomicBoolean(true);
        onCommit = names -> {
            if (stale.getAndSet(false)) {
                throw new Ledger.Conflict("another replica wrote");
            }
        };
        bolt.auto(call -> {
            if (Item.of(call).is("a2") && stale.get()) {
                throw new NonRetryableException("overdrawn");
            }
        });
        arriveTogether("a1", "a2");
        rig.advance(ofSeconds(1));

        assertThat(orders.acked()).containsExactly("a1+a2");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4})
    void aRowThatCannotBeLoadedOrCommittedIsTheOnlyOneGivenUp(int concurrency) {
        bolt.concurrency(concurrency);
        onLoad = refusing("b1");
        onCommit = refusing("d1");
        arriveTogether("a1", "b1", "c1", "d1", "e1", "d2");
        rig.advance(ofSeconds(5));

        assertThat(leaf.calls()).containsExactlyInAnyOrder("a1", "c1", "e1", "d2");
    }

    @Test
    void aSlowHandlersRoundIsCutShort() {
        bolt.auto(call -> rig.clock().spend(ofSeconds(1)));
        arriveTogether("a1", "a2", "b1");
        rig.advance(ofSeconds(5));

        assertThat(commits).containsExactly(List.of("a1"), List.of("a2"), List.of("b1"));
    }

    @Test
    void moreThanTenThousandEmitsAreFatal() {
        bolt.auto(call -> IntStream.rangeClosed(0, Call.OUTBOX_LIMIT).forEach(i -> call.emit(0, call.payload())));
        arriveTogether("a1");
        rig.run();

        assertThat(leaf.calls()).isEmpty();
        assertThat(orders.letters().get(0).failure().cause())
                .hasMessageContaining("more than 10000 tuples in one call");
    }

    @Test
    void duplicatesAndLateTuplesAreCountedWhenTheyAreCommitted() {
        bolt.auto(call -> {
            call.markDuplicate();
            call.markLate();
            if (call.input().attempt() == 1) {
                throw new IllegalStateException("once");
            }
        });
        arriveTogether("a1");
        rig.advance(ofSeconds(1));

        assertThat(rig.inputStats("bolt").duplicates()).isEqualTo(1);
        assertThat(rig.inputStats("bolt").late()).isEqualTo(1);
    }

    /** One record is read as these items, each keyed by its first letter. */
    private void arriveTogether(String... names) {
        orders.reader(call -> Arrays.stream(names).forEach(name -> call.emit(0, new Item(name.substring(0, 1), name))));
        orders.send("k", String.join("+", names));
    }

    private static Consumer<List<String>> refusing(String name) {
        return names -> {
            if (names.contains(name)) {
                throw new IllegalStateException("cannot take " + name);
            }
        };
    }

    private static List<String> names(List<Call> calls) {
        return calls.stream().map(call -> Item.of(call).name()).toList();
    }
}
