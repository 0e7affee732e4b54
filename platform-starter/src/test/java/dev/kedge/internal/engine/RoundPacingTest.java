package dev.kedge.internal.engine;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** How many tuples a round takes, and how long it waits for them. */
class RoundPacingTest {

    @RegisterExtension
    final Rig rig = Rig.virtual();

    private final List<Integer> rounds = new ArrayList<>();
    private final RigSpout orders = rig.spout("orders");
    private int largestRound = 4000;

    RoundPacingTest() {
        rig.bolt("bolt").from("orders").passOn().ledger(new Ledger() {
            @Override
            public void load(List<Call> calls) {}

            @Override
            public void commit(List<Call> calls) {
                rounds.add(calls.size());
            }

            @Override
            public Duration linger() {
                return ofMillis(100);
            }

            @Override
            public int largestRound() {
                return largestRound;
            }
        });
    }

    @Test
    void atATrickleTheFirstTupleGoesAtOnceAndTheRestOnceForEachLinger() {
        orders.send("k", "first");
        rig.run();
        assertThat(rounds).containsExactly(1);

        for (int i = 0; i < 30; i++) {
            rig.advance(ofMillis(5));
            orders.send("k", "next");
            rig.advance(ofMillis(5));
        }

        assertThat(rounds).containsExactly(1, 10, 10, 10);
    }

    @Test
    void nothingLingersWhileTheSpoutIsAtItsLimit() {
        rig.maxPending(5);
        orders.sendMany(100);

        rig.run();

        assertThat(orders.acked()).hasSizeGreaterThan(95);
    }

    @Test
    void nothingLingersForASourceThatMayBeWaitingForAnAck() {
        orders.awaitingAcks();
        for (int i = 1; i <= 3; i++) {
            orders.send("k", "next");
            rig.run();
            assertThat(orders.acked()).hasSize(i);
        }
    }

    @Test
    void aDrainDoesNotWaitForTheLinger() {
        orders.send("k", "first");
        rig.run();
        orders.send("k", "second");
        rig.run();
        assertThat(orders.acked()).containsExactly("first");

        rig.stop(ofMillis(50));

        assertThat(orders.acked()).containsExactly("first", "second");
    }

    @Test
    void roundsGrowWithABacklogAsFarAsTheLedgerAllows() {
        rig.maxPending(20_000);
        orders.sendMany(12_000);
        rig.advance(ofMillis(200));
        assertThat(rounds).contains(1000, 2000, 4000).allMatch(size -> size <= 4000);

        largestRound = 7;
        orders.sendMany(1);
        rig.advance(ofMillis(200));
        rounds.clear();
        orders.sendMany(70);
        rig.advance(ofMillis(200));

        assertThat(rounds).contains(7).allMatch(size -> size <= 7);
    }
}
