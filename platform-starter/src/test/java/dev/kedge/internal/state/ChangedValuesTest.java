package dev.kedge.internal.state;

import static dev.kedge.internal.state.Shop.order;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.kedge.Bolt;
import dev.kedge.Idempotent;
import dev.kedge.Input;
import dev.kedge.Output;
import dev.kedge.State;
import dev.kedge.StateStore;
import dev.kedge.Values;
import dev.kedge.internal.engine.CapturedLog;
import dev.kedge.internal.spi.Warnings;
import dev.kedge.internal.state.Shop.Order;
import dev.kedge.internal.state.Shop.Orders;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.json.JsonMapper;

/** G10: a value that does not come back from the store as it was is named in the log and in health. */
class ChangedValuesTest {

    @RegisterExtension
    final Cluster cluster = new Cluster();

    @RegisterExtension
    final CapturedLog log = new CapturedLog(ValueJson.class.getName(), Level.WARN);

    private Cluster.Replica run(Class<?> bolt) {
        Cluster.Replica shop = cluster.start(Orders.class, bolt);
        cluster.topic("orders").send(order("A", "m", 1), order("B", "m", 2));
        cluster.runFor(1);
        assertThat(cluster.topic("orders").deadLetters()).isEmpty();
        return shop;
    }

    private static void assertWarned(Cluster.Replica shop, String... words) {
        assertThat(shop.bean(Warnings.class).troubles())
                .singleElement()
                .asString()
                .contains(words)
                .doesNotContain("secret");
    }

    record Profile(Map<String, Object> facts) {}

    @Bolt("profiles")
    static class Profiles {
        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, State<Profile> state) {
            state.set(new Profile(Map.of("secret", order.amount() == 1 ? "text" : (Object) order.amount())));
        }
    }

    @Test
    void anUntypedPartIsLoggedAtStartUp() {
        Cluster.Replica shop = cluster.start(Orders.class, Profiles.class);

        assertThat(log.messages()).singleElement().asString().contains("'profiles'", "Profile.facts[]");
        assertThat(shop.bean(Warnings.class).troubles()).isEmpty();
    }

    @Test
    void andReachesHealthWhenALaterValueChangesItsClass() {
        assertWarned(run(Profiles.class), "'profiles'", "Profile.facts[] is a Long", "Integer");
    }

    record Top(TreeSet<Long> amounts) {}

    @Bolt("top")
    static class Tops {
        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, State<Top> state) {
            Top top = state.orElse(new Top(new TreeSet<>(Comparator.reverseOrder())));
            top.amounts().add(order.amount());
            state.set(top);
        }
    }

    @Test
    void aLostComparator() {
        assertWarned(run(Tops.class), "'top'", "Top.amounts loses the order");
    }

    public static class Item {
        public long unitCents;

        @Override
        public boolean equals(Object other) {
            return other instanceof Item that && unitCents == that.unitCents;
        }

        @Override
        public int hashCode() {
            return Long.hashCode(unitCents);
        }
    }

    static class Gift extends Item {
        String note = "secret";
    }

    @Bolt("carts")
    static class Carts {
        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, State<List<Item>> state) {
            state.set(List.of(order.amount() == 1 ? new Item() : new Gift()));
        }
    }

    @Test
    void aSubclassInsideALaterValue() {
        assertWarned(run(Carts.class), "'carts'", "is a Gift", "Item");
    }

    @Bolt("rows")
    static class Rows {
        @Input(from = "orders")
        @Idempotent
        @Output(fields = "item")
        Values send(Order order) {
            return Values.of(order.amount() == 1 ? "text" : new Item());
        }
    }

    @Test
    void aJavaBeanInEmittedValues() {
        assertWarned(run(Rows.class), "'rows'", "is a Item", "Map");
    }

    static class Opaque {
        final String text;

        Opaque(String text, int unused) {
            this.text = text;
        }

        Opaque(int unused, String text) {
            this.text = text;
        }
    }

    @Bolt("opaque")
    static class Opaques {
        @Input(from = "orders")
        @Idempotent
        Opaque send(Order order) {
            return new Opaque("secret", 0);
        }
    }

    @Test
    void anEmitThatCannotBeReadBack() {
        assertWarned(run(Opaques.class), "'opaque'", "Opaque cannot be read back");
    }

    static class Plain {
        Map<String, List<Instant>> times = new HashMap<>(Map.of("a", new ArrayList<>(List.of(Instant.EPOCH))));
        Set<Item> items = Set.of(new Item());
        TreeSet<String> names = new TreeSet<>(Set.of("a"));
        Optional<Order> last = Optional.of(order("A", "m", 1));
        long[] counts = {1};

        @JsonIgnore
        Object cache = 1;
    }

    @Bolt("plain")
    static class Plains {
        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, State<Plain> state) {
            Plain plain = state.orElse(new Plain());
            plain.cache = order;
            state.set(plain);
        }
    }

    @Test
    void ordinaryValuesDrawNoWarning() {
        assertThat(run(Plains.class).bean(Warnings.class).troubles()).isEmpty();
        assertThat(log.messages()).isEmpty();
    }

    @Test
    void aKeyWhoseIdFollowsTheNamingStrategy() {
        cluster.with(
                JsonMapper.class,
                JsonMapper.builder()
                        .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
                        .build());
        Cluster.Replica shop = run(Plains.class);

        shop.bean(StateStore.class).put("parked", new Item(), "x", Duration.ofHours(1));

        assertWarned(shop, "Item", "Jackson settings");
    }
}
