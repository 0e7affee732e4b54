package dev.kedge.internal.state;

import static dev.kedge.internal.state.Shop.order;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.COLLECTION;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.NonRetryableException;
import dev.kedge.Publish;
import dev.kedge.State;
import dev.kedge.StateStore;
import dev.kedge.internal.spi.Commits;
import dev.kedge.internal.state.Shop.Order;
import dev.kedge.internal.state.Shop.Orders;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.StateRow;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A cached value saves a read, and a stale one changes no answer. */
class ValueCacheTest {
    private static final Namespace BALANCES = new Namespace("shop/balance", Namespace.Kind.VALUE);

    @RegisterExtension
    final Cluster cluster = new Cluster();

    private final FakeTopic orders = cluster.topic("orders");
    private Cluster.Replica shop;

    /** An amount of 0 only looks. */
    @Bolt("balance")
    @Publish(topic = "balances")
    static class Balance {
        @Input(from = "orders", groupBy = "merchantId")
        long add(Order order, State<Long> balance) {
            long next = balance.orElse(0L) + order.amount();
            if (next < 0) {
                throw new NonRetryableException("Overdrawn");
            }
            balance.set(next);
            return next;
        }
    }

    @BeforeEach
    void depositTen() {
        shop = cluster.start(Orders.class, Balance.class);
        send(10);
    }

    private void send(long amount) {
        orders.send(order("o", "m", amount));
        cluster.runFor(1);
    }

    private void anotherWriterSets(long balance) {
        StateRow row = cluster.store.rows(BALANCES, null, 1).get(0);
        cluster.store.put(BALANCES, new StateRow(row.id(), row.version() + 1, row.key(), "" + balance, 0, row.due()));
    }

    private Commits.Totals totals() {
        return shop.bean(Commits.class).byBolt().get("balance");
    }

    @Test
    void aValueThatWasJustWrittenIsNotRead() {
        UUID value = cluster.store.rows(BALANCES, null, 1).get(0).id();
        cluster.fault = (replica, call) -> {
            if (call.getMethod().getName().equals("read")) {
                assertThat(call.getArguments()[2]).asInstanceOf(COLLECTION).doesNotContain(value);
            }
            return call.proceed();
        };
        send(1);
        send(2);

        assertThat(cluster.published("balances", Long.class)).containsExactly(10L, 11L, 13L);
        assertThat(totals().cacheHits().sum()).isEqualTo(2);
        assertThat(totals().cacheMisses().sum()).isEqualTo(1);
    }

    @Test
    void aChangeOfAStaleValueIsMadeAgain() {
        anotherWriterSets(50);
        send(1);

        assertThat(cluster.published("balances", Long.class)).containsExactly(10L, 51L);
        assertThat(shop.bean(StateStore.class).get("balance", "m", Long.class)).contains(51L);
    }

    @Test
    void nothingIsSentFromAStaleValueThatWasOnlyRead() {
        anotherWriterSets(50);
        send(0);

        assertThat(cluster.published("balances", Long.class)).containsExactly(10L, 50L);
    }

    @Test
    void aRecordIsNotBlamedForAStaleValue() {
        anotherWriterSets(50);
        send(-20);

        assertThat(orders.deadLetters()).isEmpty();
        assertThat(cluster.published("balances", Long.class)).containsExactly(10L, 30L);
    }

    @Test
    void norIsItBlamedWhenTheCheckOfItsValueFails() {
        UUID value = cluster.store.rows(BALANCES, null, 1).get(0).id();
        anotherWriterSets(50);
        AtomicBoolean failed = new AtomicBoolean();
        cluster.fault = (replica, call) -> {
            if (call.getMethod().getName().equals("read")
                    && call.getArguments()[2].equals(List.of(value))
                    && !failed.getAndSet(true)) {
                throw new NonRetryableException("The store refuses");
            }
            return call.proceed();
        };
        send(-20);

        assertThat(failed).isTrue();
        assertThat(orders.deadLetters()).isEmpty();
    }

    @Test
    void aRecordThatFailsOnAFreshValueIsBlamed() {
        send(-20);

        assertThat(orders.deadLetters()).hasSize(1);
    }

    @Test
    void theCacheRestsAfterAConflict() {
        anotherWriterSets(50);
        send(1);
        long hits = totals().cacheHits().sum();
        send(1);
        send(1);
        assertThat(totals().cacheHits().sum()).isEqualTo(hits);

        cluster.runFor(10);
        send(1);
        send(1);
        assertThat(totals().cacheHits().sum()).isEqualTo(hits + 1);
    }

    @Test
    void theOldestValuesGoWhenItsBytesAreUsedUp() {
        ValueCache cache = new ValueCache(100_000);
        List<RowRef> rows = IntStream.range(0, 100)
                .mapToObj(i -> new RowRef(new UUID(0, i), Namespace.Kind.VALUE, 0, StateRow.NEVER, "k", null))
                .toList();
        for (RowRef row : rows) {
            row.begin(new StateRow(row.id(), 0, "k", null, 0, StateRow.NEVER));
            RowVersion value = RowVersion.ofJson("x".repeat(2_400), StateRow.NEVER);
            cache.put(List.of(new RowChange(row, null, value, false)), 0);
        }

        assertThat(cache.take(rows))
                .isEqualTo(rows.subList(0, 90).stream().map(RowRef::id).toList());
    }
}
