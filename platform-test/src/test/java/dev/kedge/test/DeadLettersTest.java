package dev.kedge.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.tuple;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.reset;
import static org.mockito.Mockito.when;

import dev.kedge.Letter;
import dev.kedge.NonRetryableException;
import dev.kedge.Origin;
import dev.kedge.TopologyOperations;
import dev.kedge.internal.spi.Reruns;
import dev.kedge.test.TestTopologyTest.Bank;
import dev.kedge.test.TestTopologyTest.Order;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.test.context.bean.override.mockito.MockitoBean;

@TopologyTest(
        value = {TestTopologyTest.Orders.class, TestTopologyTest.Charge.class, TestTopologyTest.Total.class},
        properties = "topic=orders")
class DeadLettersTest {

    @Autowired
    TestTopology topology;

    @Autowired
    TopologyOperations operations;

    @MockitoBean
    Bank bank;

    @MockitoBean
    Reruns reruns;

    @BeforeEach
    void failFour() {
        doThrow(new NonRetryableException("declined")).when(bank).charge(any());
        topology.send("orders", "shop", "{\"id\":\"a\",\"amount\":5}");
        topology.send("orders", "shop", "not JSON");
        topology.send("orders", "shop", new Order("b", 700));
        topology.send("orders", "shop", new Order("c", 7));
        reset(bank);
    }

    private List<Letter> waiting() {
        try (Stream<Letter> letters = operations.deadLetters("orders")) {
            return letters.toList();
        }
    }

    @Test
    void lettersAreDecodedAsInProduction() {
        assertThat(waiting())
                .extracting(Letter::key, Letter::value, Letter::component)
                .containsExactly(
                        tuple("shop", new Order("a", 5), "charge"),
                        tuple("shop", "not JSON", "orders"),
                        tuple("shop", new Order("b", 700), "charge"),
                        tuple("shop", new Order("c", 7), "charge"));
        assertThat(waiting().get(0))
                .extracting(Letter::origin, Letter::error, Letter::time)
                .containsExactly(
                        new Origin("orders", "orders", 0, 0),
                        "dev.kedge.NonRetryableException: declined",
                        topology.now());
    }

    @Test
    void someAreReplayedSomeAreDiscardedAndTheRestWait() {
        try (Stream<Letter> letters = operations.deadLetters("orders")) {
            letters.limit(20).forEach(letter -> System.out.println(letter.origin() + ": " + letter.error()));
        }
        operations.replayDeadLetters("orders", letter -> letter.value() instanceof Order order && order.amount() < 100);
        operations.discardDeadLetters("orders", letter -> "orders".equals(letter.component()));
        topology.advance(Duration.ZERO);

        assertThat(topology.emitted("total", "default", Long.class)).containsExactly(5L, 12L);
        assertThat(waiting()).extracting(Letter::value).containsExactly(new Order("b", 700));
        assertThat(operations.replayDeadLetters("orders")).isOne();
        assertThat(waiting()).isEmpty();
    }

    @Test
    void eachLetterIsPreparedForBeforeItIsSentAndOneThatIsRefusedStopsTheReplay() {
        List<Object> prepared = new ArrayList<>();
        when(reruns.prepare("orders", List.of("charge"))).thenReturn(letter -> {
            if (new Order("b", 700).equals(letter.value())) {
                throw new IllegalStateException("Its emits have been applied");
            }
            prepared.add(letter.value());
        });

        assertThatIllegalStateException()
                .isThrownBy(
                        () -> operations.replayDeadLetters("orders", each -> each.value() instanceof Order, "charge"))
                .withMessage("The replay of 'orders' stopped after 1 dead letters: Its emits have been applied");
        topology.advance(Duration.ZERO);

        assertThat(prepared).containsExactly(new Order("a", 5));
        assertThat(topology.emitted("total", "default", Long.class)).containsExactly(5L);
        assertThat(waiting()).hasSize(3);
    }

    @Test
    void aKeyThatIsClearedStartsAfresh() {
        topology.send("orders", "shop", new Order("d", 1));

        operations.clearState("total", "shop");
        topology.send("orders", "shop", new Order("e", 2));

        assertThat(topology.emitted("total", "default", Long.class)).containsExactly(1L, 2L);
    }
}
