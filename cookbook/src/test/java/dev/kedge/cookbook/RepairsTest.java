package dev.kedge.cookbook;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import dev.kedge.Bolt;
import dev.kedge.Idempotent;
import dev.kedge.Input;
import dev.kedge.NonRetryableException;
import dev.kedge.State;
import dev.kedge.StateStore;
import dev.kedge.TopologyOperations;
import dev.kedge.test.TopologyTest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.test.context.bean.override.mockito.MockitoBean;

@TopologyTest({OrderSpout.class, RepairsTest.Balance.class, RepairsTest.Price.class, RepairsTest.Bill.class})
class RepairsTest extends RecipeTest {
    private final List<String> overdrawn = new ArrayList<>();
    private Repairs repairs;

    @MockitoBean
    Office office;

    interface Office {
        long balanceFactor();

        long priceFactor();

        void bill(long amount);
    }

    @Bolt("balance")
    record Balance(Office office) {
        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, State<Long> balance) {
            balance.set(balance.orElse(0L) + office.balanceFactor() * order.amount());
        }
    }

    @Bolt("price")
    record Price(Office office) {
        @Idempotent
        @Input(from = "orders")
        long price(Order order) {
            return office.priceFactor() * order.amount();
        }
    }

    @Bolt("bill")
    record Bill(Office office) {
        @Input(from = "price")
        void bill(long amount) {
            if (amount < 0) {
                throw new NonRetryableException("The amount is negative");
            }
            office.bill(amount);
        }
    }

    @BeforeEach
    void connect(@Autowired StateStore store, @Autowired TopologyOperations operations) {
        repairs = new Repairs(store, operations, overdrawn::add);
        when(office.balanceFactor()).thenReturn(1L);
        when(office.priceFactor()).thenReturn(1L);
    }

    @Test
    void keysAreListedAndOneIsCleared() {
        when(office.balanceFactor()).thenReturn(-1L);
        order("1", "alice", 5);
        order("2", "bob", 7);

        repairs.forget();

        assertThat(repairs.inspect()).isEmpty();
        assertThat(overdrawn).containsExactly("bob");
    }

    @Test
    void aMendedPriceIsBilled() {
        when(office.priceFactor()).thenReturn(-1L).thenReturn(1L);
        order("1", "alice", 100);

        repairs.priceAgain();
        topology.advance(Duration.ZERO);

        verify(office).bill(100);
        assertThat(repairs.inspect()).contains(100L);
    }

    @Test
    void aBalanceIsComputedAgainAndNothingIsBilledTwice() {
        when(office.balanceFactor()).thenReturn(7L, 7L, 1L);
        order("1", "alice", 50);
        order("2", "alice", 50);
        assertThat(repairs.inspect()).contains(700L);

        repairs.recompute();
        order("3", "alice", 1);
        assertThat(repairs.inspect()).contains(101L);
        repairs.recompute();
        topology.advance(Duration.ZERO);

        assertThat(repairs.inspect()).contains(101L);
        verify(office, times(2)).bill(50);
        verify(office).bill(1);
    }
}
