package dev.kedge.internal.state.change;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.State;
import dev.kedge.avro.Company;
import dev.kedge.avro.v1.Account;
import dev.kedge.internal.codec.Samples;
import dev.kedge.internal.state.Cluster.Replica;
import dev.kedge.internal.state.Shop.Order;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What start-up says when an Avro schema has changed. */
class SchemaChangeTest extends Releases {

    @BeforeAll
    static void trust() {
        Samples.trustAvroClasses();
    }

    @Bolt("accounts")
    static class First {
        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, State<Account> state) {
            state.set(new Account("m", 1L, "vip"));
        }
    }

    @Bolt("accounts")
    static class Dropping {
        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, State<dev.kedge.avro.v2.Account> state) {}
    }

    @Bolt("accounts")
    static class Ignoring {
        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, State<dev.kedge.avro.v3.Account> state) {}
    }

    @Test
    void aLostFieldIsFoundBeforeAnyRecordAndUntilTheSchemaIgnoresIt() {
        Replica first = start(First.class);
        order(1);
        stop(first);

        Replica dropping = start(Dropping.class);
        cluster.runFor(2);
        assertThat(troubles(dropping)).singleElement().asString().contains("'note'", "kedge.ignore");
        stop(dropping);

        Replica ignoring = start(Ignoring.class);
        cluster.runFor(2);
        assertThat(troubles(ignoring)).isEmpty();
    }

    record ByCompany(Company key) {}

    record ByAccount(Account key) {}

    @Bolt("keys")
    static class Companies {
        @Input(from = "orders")
        ByCompany of(Order order) {
            return new ByCompany(new Company("m"));
        }
    }

    @Bolt("keys")
    static class Accounts {
        @Input(from = "orders")
        ByAccount of(Order order) {
            return new ByAccount(new Account("m", 1L, null));
        }
    }

    @Bolt("counts")
    static class Counts {
        @Input(from = "keys", groupBy = "key")
        void add(Object keyed, State<Long> count) {
            count.set(1L);
        }
    }

    @Test
    void aKeyIsComparedByItsSchemasFields() {
        Replica first = start(Companies.class, Counts.class);
        order(1);
        stop(first);

        Replica next = start(Accounts.class, Counts.class);
        cluster.runFor(2);

        assertThat(troubles(next))
                .singleElement()
                .asString()
                .contains("key (Avro record of [string, whole number])", "key (Avro record of [string])");
    }
}
