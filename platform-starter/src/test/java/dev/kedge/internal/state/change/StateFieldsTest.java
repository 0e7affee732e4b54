package dev.kedge.internal.state.change;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonAlias;
import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.State;
import dev.kedge.internal.state.Cluster.Replica;
import dev.kedge.internal.state.Shop;
import dev.kedge.internal.state.Shop.Order;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@SuppressWarnings("SameNameButDifferent") // They are releases of one class.
class StateFieldsTest extends Releases {

    static final class First {
        record Account(long total, String note) {}

        @Bolt("account")
        static class Adder {
            @Input(from = "orders", groupBy = "merchantId")
            void add(Order order, State<Account> account) {
                account.set(new Account(account.orElse(new Account(0, null)).total() + order.amount(), null));
            }
        }
    }

    static final class Renamed {
        record Account(long sum) {}

        @Bolt("account")
        static class Adder {
            @Input(from = "orders", groupBy = "merchantId")
            void add(Order order, State<Account> account) {
                account.set(new Account(account.orElse(new Account(0)).sum() + order.amount()));
            }
        }
    }

    static final class Aliased {
        record Account(@JsonAlias("total") long sum) {}

        @Bolt("account")
        static class Adder {
            @Input(from = "orders", groupBy = "merchantId")
            void add(Order order, State<Account> account) {
                account.set(new Account(account.orElse(new Account(0)).sum() + order.amount()));
            }
        }
    }

    record Note(String note) {}

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLostFieldIsNamedAtStartUpAndByEveryLaterReplicaThoughItsDataIsGone(boolean recorded) {
        Replica first = recorded ? start(First.Adder.class) : startFirstRelease(First.Adder.class);
        order(0, 1, 2);
        stop(first);

        Replica one = start(Renamed.Adder.class);
        assertThat(troubles(one))
                .singleElement()
                .asString()
                .contains("'account'", "field 'total'", "@JsonAlias(\"total\")");
        order(3);
        cluster.runFor(120);

        assertThat(troubles(start(Renamed.Adder.class))).isEqualTo(troubles(one));
        assertThat(troubles(start(Aliased.Adder.class))).isEmpty();
    }

    @Test
    void aFieldWithAnAliasAndOneWithoutDataNeedNoWarning() {
        Replica first = start(First.Adder.class);
        order(0, 1, 2);
        stop(first);

        Replica second = start(Aliased.Adder.class);
        order(3);

        assertThat(state(second, "account", Aliased.Account.class)).contains(new Aliased.Account(400));
        assertThat(state(second, "account", Note.class))
                .as("a reader may ask for a part")
                .isPresent();
        assertThat(troubles(second)).noneMatch(trouble -> trouble.contains("field"));
    }

    @Test
    void dataThatStartUpDidNotSeeIsNamedWhenItIsRead() {
        Replica old = startFirstRelease(First.Adder.class);
        Replica next = start(Renamed.Adder.class);
        cluster.topic("orders").give(0, old);
        order(0, 1, 2);
        stop(old);
        assertThat(troubles(next)).isEmpty();

        order(3);

        assertThat(troubles(next)).singleElement().asString().contains("@JsonAlias(\"total\")");
    }

    @Test
    void aLostFieldIsNamedIfThereAreTooManyValuesToRuleOutData() {
        Replica first = start(First.Adder.class);
        IntStream.range(0, 2_100).forEach(i -> cluster.topic("orders").send(Shop.order("o", "m" + i, 1)));
        cluster.runFor(2);
        stop(first);

        assertThat(troubles(start(Aliased.Adder.class)))
                .singleElement()
                .asString()
                .contains("has lost the fields [Account.note]", "@JsonAlias");
    }

    @Test
    void aResetEndsTheWarning() {
        Replica first = start(First.Adder.class);
        order(0, 1, 2);
        stop(first);
        Replica second = start(Renamed.Adder.class);
        assertThat(troubles(second)).hasSize(1);

        reset(second, "account");

        assertThat(state(second, "account", Renamed.Account.class)).contains(new Renamed.Account(300));
        assertThat(troubles(second)).isEmpty();
        assertThat(troubles(start(Renamed.Adder.class))).isEmpty();
    }
}
