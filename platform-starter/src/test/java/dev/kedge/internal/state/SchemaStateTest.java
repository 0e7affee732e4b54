package dev.kedge.internal.state;

import static dev.kedge.internal.state.Shop.order;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.Int64Value;
import com.google.protobuf.StringValue;
import dev.kedge.Bolt;
import dev.kedge.Emitter;
import dev.kedge.Idempotent;
import dev.kedge.Input;
import dev.kedge.InvalidTopologyException;
import dev.kedge.Output;
import dev.kedge.Pane;
import dev.kedge.Publish;
import dev.kedge.State;
import dev.kedge.StateStore;
import dev.kedge.Values;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.avro.Company;
import dev.kedge.avro.Invoice;
import dev.kedge.avro.v1.Account;
import dev.kedge.internal.codec.Samples;
import dev.kedge.internal.spi.StoredState;
import dev.kedge.internal.spi.Warnings;
import dev.kedge.internal.state.Shop.Order;
import dev.kedge.internal.state.Shop.Orders;
import dev.kedge.untrusted.Secret;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.avro.util.Utf8;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.kafka.support.KafkaNull;
import org.springframework.messaging.Message;
import org.springframework.messaging.support.GenericMessage;

/** Avro, Protobuf and an application's codec in running bolts. */
class SchemaStateTest {

    private final AtomicInteger calls = new AtomicInteger();

    @RegisterExtension
    final Cluster cluster = new Cluster().with(AtomicInteger.class, calls);

    private final FakeTopic orders = cluster.topic("orders");

    @BeforeAll
    static void trust() {
        Samples.trustAvroClasses();
    }

    private Cluster.Replica run(Class<?>... beans) {
        Cluster.Replica shop = cluster.start(beans);
        orders.send(order("A", "m", 1), order("B", "m", 2), order("C", "n", 4));
        cluster.runFor(5);
        return shop;
    }

    @Bolt("accounts")
    @Publish(topic = "accounts")
    @Publish(stream = "rows", topic = "rows")
    @Publish(stream = "messages", topic = "messages")
    record Accounts(AtomicInteger calls) {
        @Input(from = "orders", groupBy = "merchantId")
        @Idempotent
        Account add(
                Order order,
                State<Account> state,
                @Output(
                                value = "rows",
                                fields = {"amounts", "gone"})
                        Emitter<Values> rows,
                @Output("messages") Emitter<Message<Order>> messages) {
            calls.incrementAndGet();
            Account account = state.orElse(new Account(order.merchantId(), 0L, "vip"));
            account.setTotal(account.getTotal() + order.amount());
            state.set(account);
            rows.emit(Values.of(List.of(Int64Value.of(order.amount())), KafkaNull.INSTANCE));
            messages.emit(new GenericMessage<>(order, Map.of("attempt", 1)));
            return account;
        }
    }

    @Test
    void stateIsExactAndEmitsAreSentAgainAsTheyWere() {
        Cluster.Replica shop = run(Orders.class, Accounts.class);
        orders.rewind();
        cluster.runFor(5);

        assertThat(calls).hasValue(3);
        assertThat(shop.bean(StateStore.class).get("accounts", "m", Account.class))
                .contains(new Account("m", 3L, "vip"));
        for (String topic : List.of("accounts", "rows", "messages")) {
            List<Object> sent = cluster.published(topic, Object.class);
            assertThat(sent.subList(3, 6)).containsExactlyInAnyOrderElementsOf(sent.subList(0, 3));
        }
        assertThat(shop.bean(Warnings.class).troubles()).isEmpty();
    }

    @Bolt("accounts")
    static class Renamed {
        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, State<dev.kedge.avro.v2.Account> state) {
            dev.kedge.avro.v2.Account account = state.get().orElseThrow();
            account.setSum(account.getSum() + order.amount());
            state.set(account);
            // Not stored, so no later call may see it.
            account.setSum(-1);
        }
    }

    @Test
    void aNewSchemaGoesOnFromTheOldOnesStateAndTheOldOneLeavesWhatItCannotRead() {
        run(Orders.class, Accounts.class).kill();
        Cluster.Replica next = cluster.start(Orders.class, Renamed.class);
        orders.give(0, next);
        orders.send(order("D", "m", 10), order("E", "m", 20));
        cluster.runFor(5);
        next.kill();
        Cluster.Replica back = cluster.start(Orders.class, Accounts.class);
        orders.give(0, back);
        orders.send(order("F", "m", 100));
        cluster.runFor(5);

        assertThat(next.bean(Warnings.class).troubles())
                .singleElement()
                .asString()
                .contains("'accounts'", "'note'");
        assertThat(orders.deadLetters()).singleElement().asString().contains("left as it is", "total");
        assertThat(back.bean(StoredState.class).lookUp("accounts", "m"))
                .map(StoredState.Entry::value)
                .containsExactly("{\"owner\":\"m\",\"sum\":33,\"currency\":\"EUR\"}");
    }

    record Sale(StringValue shop, Company company, long amount) {}

    @Bolt("sales")
    static class Sales {
        @Input(from = "orders")
        Sale of(Order order) {
            String id = order.merchantId();
            return new Sale(StringValue.of(id), new Company(order.amount() == 1 ? id : new Utf8(id)), order.amount());
        }
    }

    @Bolt("hours")
    @Windowed(size = "1h")
    @Publish(topic = "hours")
    static class Hours {
        @Input(from = "sales", groupBy = "company")
        void add(Sale sale, State<Int64Value> sum) {
            sum.set(Int64Value.of(sum.orElse(Int64Value.of(0)).getValue() + sale.amount()));
        }

        @WindowEnd
        Sale end(Pane<Company, Int64Value> pane) {
            return new Sale(StringValue.of("all"), pane.key(), pane.value().getValue());
        }
    }

    @Bolt("seen")
    static class Seen {
        @Input(from = "sales", groupBy = "shop")
        void add(Sale sale, State<BitSet> state) {
            BitSet seen = state.orElse(new BitSet());
            seen.set((int) sale.amount());
            state.set(seen);
        }
    }

    @Test
    void theyAreKeysAndAccumulatorsAndAnOperatorCanFindAndClearThem() {
        Cluster.Replica shop = run(Orders.class, Sales.class, Hours.class, Seen.class, Samples.Bits.class);
        StoredState browser = shop.bean(StoredState.class);

        assertThat(browser.page("hours", null, 10).entries())
                .map(entry -> entry.key() + entry.value())
                .containsExactlyInAnyOrder("{\"id\":\"m\"}{\"value\":3}", "{\"id\":\"n\"}{\"value\":4}");
        assertThat(browser.lookUp("seen", "{ \"value\": \"m\" }"))
                .map(StoredState.Entry::value)
                .containsExactly("\"{1, 2}\"");
        assertThat(browser.clear("seen", "{\"value\":\"m\"}")).isEqualTo(1);
        assertThat(shop.bean(StateStore.class).scan("seen", StringValue.class, BitSet.class))
                .containsExactly(Map.entry(StringValue.of("n"), BitSet.valueOf(new long[] {16})));
        assertThat(browser.clearKey("hours", new Company("n"))).isEqualTo(1);
        cluster.runFor(7_200);
        assertThat(cluster.published("hours", Sale.class))
                .containsExactly(new Sale(StringValue.of("all"), new Company("m"), 3));
        assertThat(shop.bean(Warnings.class).troubles()).isEmpty();
    }

    @Test
    void theyCanBeParked() {
        StateStore store = run(Orders.class, Accounts.class).bean(StateStore.class);

        store.put("invoices", StringValue.of("k"), Samples.invoice(), Duration.ofHours(1));

        assertThat(store.get("invoices", StringValue.of("k"), Invoice.class)).contains(Samples.invoice());
    }

    interface Shape {}

    static final class Ambiguous {
        public int getSize() {
            return 1;
        }

        @JsonProperty("size")
        public int a() {
            return 1;
        }

        @JsonProperty("size")
        public int b() {
            return 2;
        }
    }

    @Bolt("shapes")
    static class Shapes {
        @Input(from = "orders")
        @Idempotent
        Ambiguous add(Order order, State<Shape> state, @Output("dynamic") Emitter<DynamicMessage> dynamic) {
            return new Ambiguous();
        }
    }

    @Bolt("secrets")
    static class Secrets {
        @Input(from = "orders")
        void add(Order order, State<Secret> state) {}
    }

    @Test
    void aDeclaredTypeThatCannotBeStoredStopsStartUp() {
        assertThatExceptionOfType(InvalidTopologyException.class)
                .isThrownBy(() -> cluster.start(Orders.class, Shapes.class, Secrets.class))
                .withMessageContainingAll(
                        "4 problems",
                        "Shapes#add: its State is a " + Shape.class.getName(),
                        "Ambiguous of stream 'default'",
                        "DynamicMessage of stream 'dynamic'",
                        "org.apache.avro.SERIALIZABLE_PACKAGES",
                        "ValueCodec");
    }

    record Drawing(long count, Shape optional) {}

    @Bolt("drawings")
    static class Drawings {
        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, State<Drawing> state, @Output("shapes") Emitter<Shape> shapes) {
            state.set(new Drawing(state.orElse(new Drawing(0, null)).count() + 1, null));
        }

        @Input(from = "sales")
        Ambiguous notStored(Sale sale) {
            return new Ambiguous();
        }
    }

    @Bolt("timers")
    static class Timers {
        @Input(from = "orders")
        void add(Order order, State<Void> state) {}
    }

    @Test
    void aTypeWhoseValuesMayBeStorableOrAreNotStoredDoesNot() {
        Cluster.Replica shop = run(Orders.class, Sales.class, Drawings.class, Timers.class);

        assertThat(shop.bean(StateStore.class).get("drawings", "m", Drawing.class))
                .contains(new Drawing(2, null));
        assertThat(orders.deadLetters()).isEmpty();
    }
}
