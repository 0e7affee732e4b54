package dev.kedge.internal.window;

import static dev.kedge.internal.window.Events.at;
import static dev.kedge.internal.window.Events.second;
import static dev.kedge.internal.window.Events.tick;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.kedge.Bolt;
import dev.kedge.Expired;
import dev.kedge.Input;
import dev.kedge.OnExpire;
import dev.kedge.Publish;
import dev.kedge.State;
import dev.kedge.StateMap;
import dev.kedge.StateStore;
import dev.kedge.Tuple;
import dev.kedge.internal.state.Cluster;
import dev.kedge.internal.state.FakeTopic;
import dev.kedge.internal.state.Shop.Order;
import dev.kedge.internal.state.Shop.Orders;
import dev.kedge.internal.state.store.Changes;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.StateRow;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Timers whose method takes the key's state. */
class RepeatingTimersTest {

    private final Script script = new Script();

    @RegisterExtension
    final Cluster cluster = new Cluster().with(Script.class, script);

    private final FakeTopic orders = cluster.topic("orders");

    static class Script {
        long period = 10;
    }

    /** Reports a count and the ids every ten seconds, until a period has had none. */
    @Bolt("report")
    @Publish(topic = "reports")
    static class Report {
        private final Script script;

        Report(Script script) {
            this.script = script;
        }

        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, State<Long> count, StateMap<Instant, String> ids) {
            if (order.amount() > 0) {
                if (count.get().isEmpty()) {
                    count.expireAt(order.time().plusSeconds(10));
                }
                count.set(count.orElse(0L) + 1);
                ids.put(order.time(), order.orderId());
            }
        }

        @OnExpire
        String report(Expired<String, Long> expired, State<Long> count, StateMap<Instant, String> ids) {
            StringBuilder report =
                    new StringBuilder(expired.value() + (count.get().isPresent() ? "?" : ":"));
            ids.entries(Instant.MIN, expired.time()).forEach(entry -> {
                report.append(entry.getValue());
                ids.remove(entry.getKey());
            });
            if (ids.entries().findAny().isPresent()) {
                count.set(expired.value());
                count.expireAt(expired.time().plusSeconds(script.period));
            }
            return report.toString();
        }
    }

    private List<String> reports() {
        return cluster.published("reports", String.class);
    }

    @Test
    void aTimerFindsItsStateClearedAndItsMapWholeAndCatchesUpByItself() {
        cluster.start(Orders.class, Report.class);

        orders.send(at(0, "a"), at(9, "b"), at(10, "c"), at(35, "d"), tick(100));
        cluster.runFor(3);

        assertThat(cluster.published("reports"))
                .extracting(result -> result.payload(String.class), Tuple::eventTime)
                .containsExactly(
                        tuple("4:ab", second(10)),
                        tuple("4:c", second(20)),
                        tuple("4:", second(30)),
                        tuple("4:d", second(40)));
        for (Namespace.Kind kind : Namespace.Kind.values()) {
            assertThat(cluster.store.count(new Namespace("shop/report", kind)))
                    .as(kind.name())
                    .isZero();
        }
    }

    @Test
    void aTupleThatComesAfterTheTimerWasSentIsNotLost() {
        cluster.start(Orders.class, Report.class);
        AtomicBoolean once = new AtomicBoolean();
        cluster.fault = (replica, call) -> {
            // The timer's call fails once, so that the tuple overtakes it.
            if (call.getArguments().length == 1
                    && call.getArguments()[0] instanceof Changes changes
                    && changes.otherInserts().containsKey(Namespace.Kind.EXPIRED)
                    && !once.getAndSet(true)) {
                replica.kill();
                orders.send(at(12, "c"), tick(100));
                return false;
            }
            return call.proceed();
        };
        orders.send(at(0, "a"), at(11, "b"));
        cluster.runFor(3);

        cluster.start(Orders.class, Report.class);
        cluster.runFor(10);

        assertThat(once).isTrue();
        assertThat(reports()).containsExactly("3:a", "3:bc");
    }

    @Test
    void whatItEmittedIsSentAfterACrashThoughItsValueIsGone() {
        cluster.start(Orders.class, Report.class);
        cluster.fault = (replica, call) -> {
            Object result = call.proceed();
            if (call.getArguments().length == 1
                    && call.getArguments()[0] instanceof Changes changes
                    && changes.otherInserts().containsKey(Namespace.Kind.EXPIRED)) {
                replica.kill();
            }
            return result;
        };
        orders.send(at(0, "a"), tick(100));
        cluster.runFor(3);
        assertThat(reports()).isEmpty();

        cluster.start(Orders.class, Report.class);
        cluster.runFor(10);

        assertThat(reports()).containsExactly("1:a");
    }

    @Test
    void aTimerThatIsNotSetLaterIsDeadLetteredWithItsValueAndCanBeReplayed() {
        Cluster.Replica shop = cluster.start(Orders.class, Report.class);
        script.period = 0;

        orders.send(at(0, "a"), at(15, "b"), tick(100));
        cluster.runFor(5);

        assertThat(cluster.letterCauses).singleElement().asString().contains("It must be later");
        assertThat(shop.bean(StateStore.class).get("report", "m", Long.class)).isEmpty();

        script.period = 10;
        cluster.store.move(
                cluster.store.rows(new Namespace("shop/report", Namespace.Kind.DEAD), null, 9).stream()
                        .map(StateRow::id)
                        .toList(),
                new Namespace("shop/report", Namespace.Kind.EXPIRED));
        cluster.runFor(5);

        assertThat(reports()).containsExactly("2:a", "2:b");
    }
}
