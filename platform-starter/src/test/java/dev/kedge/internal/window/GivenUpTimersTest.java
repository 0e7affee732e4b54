package dev.kedge.internal.window;

import static dev.kedge.internal.window.Events.second;
import static dev.kedge.internal.window.Events.tick;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Bolt;
import dev.kedge.Expired;
import dev.kedge.Input;
import dev.kedge.NonRetryableException;
import dev.kedge.OnExpire;
import dev.kedge.State;
import dev.kedge.StateStore;
import dev.kedge.internal.state.Cluster;
import dev.kedge.internal.state.FakeTopic;
import dev.kedge.internal.state.Shop.Order;
import dev.kedge.internal.state.Shop.Orders;
import dev.kedge.internal.state.store.Changes;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.StateRow;
import dev.kedge.internal.state.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Dead letters of timers whose method takes the key's state. */
class GivenUpTimersTest {

    private static final Namespace VALUES = new Namespace("shop/remind", Namespace.Kind.VALUE);
    private static final Namespace EXPIRED = new Namespace("shop/remind", Namespace.Kind.EXPIRED);
    private static final Namespace DEAD = new Namespace("shop/remind", Namespace.Kind.DEAD);

    private final Script script = new Script();

    @RegisterExtension
    final Cluster cluster = new Cluster().with(Script.class, script);

    private final FakeTopic orders = cluster.topic("orders");
    private Cluster.Replica shop;

    static class Script {
        final List<Long> mailed = new ArrayList<>();
        BiConsumer<Long, State<Long>> onExpire = (value, owed) -> {};
        Runnable onMail = () -> {};
    }

    @Bolt("remind")
    record Remind(Script script) {
        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, State<Long> owed) {
            if (order.amount() > 0) {
                owed.set(owed.orElse(0L) + order.amount());
                owed.expireAt(order.time().plusSeconds(1_000));
            }
        }

        @OnExpire
        Long remind(Expired<String, Long> expired, State<Long> owed) {
            script.onExpire.accept(expired.value(), owed);
            return expired.value();
        }
    }

    @Bolt("mail")
    record Mail(Script script) {
        @Input(from = "remind")
        void mail(Long owed) {
            script.onMail.run();
            script.mailed.add(owed);
        }
    }

    @BeforeEach
    void oweFive() {
        shop = cluster.start(Orders.class, Remind.class, Mail.class);
        orders.send(new Order("a", "m", 5, second(0)));
        cluster.runFor(2);
    }

    private void passTheTimer() {
        orders.send(tick(1_500));
        cluster.runFor(4);
    }

    private void replay(BiConsumer<Long, State<Long>> onExpire) {
        script.onExpire = onExpire;
        cluster.store.move(idsIn(DEAD), EXPIRED);
        cluster.runFor(4);
    }

    private List<UUID> idsIn(Namespace namespace) {
        return cluster.store.rows(namespace, null, 9).stream().map(StateRow::id).toList();
    }

    @Test
    void aReplayMayAddToANewerValueButNotReplaceItUnseen() {
        script.onExpire = (value, owed) -> {
            throw new NonRetryableException("a bug");
        };
        passTheTimer();
        orders.send(new Order("b", "m", 7, second(1_500)));
        cluster.runFor(2);

        replay((value, owed) -> owed.set(value));
        assertThat(shop.bean(StateStore.class).get("remind", "m", Long.class)).contains(7L);
        assertThat(cluster.letterCauses).hasSize(2).last().asString().contains("has a newer value");
        assertThat(script.mailed).isEmpty();

        replay((value, owed) -> owed.set(owed.orElse(0L) + value));
        assertThat(shop.bean(StateStore.class).get("remind", "m", Long.class)).contains(12L);
        assertThat(script.mailed).containsExactly(5L);
    }

    @Test
    void aLaterValueWithTheSameTimerIsNotSetAsideForACallThatWasCommitted() {
        StateRow first = cluster.store.rows(VALUES, null, 1).get(0);
        script.onMail = () -> {
            // Another replica has sent the receipt and deleted it, and a straggler has set the same timer.
            cluster.store.delete(idsIn(EXPIRED));
            cluster.store.put(VALUES, new StateRow(first.id(), first.version() + 1, first.key(), "7", 0, first.due()));
            script.onMail = () -> {};
            throw new NonRetryableException("a bug");
        };

        passTheTimer();
        replay(script.onExpire);

        assertThat(script.mailed).containsExactly(7L);
    }

    @Test
    void aValueThatAResetHasReplacedIsLeftAlone() {
        AtomicInteger writes = new AtomicInteger();
        script.onExpire = (value, owed) -> {
            cluster.store.advanceWatermark(VALUES.bolt(), Store.RETIRED);
            throw new NonRetryableException("a bug");
        };
        cluster.fault = (replica, call) -> {
            if (call.getMethod().getName().equals("write")
                    && ((Changes) call.getArguments()[0]).namespace().equals(DEAD)
                    && writes.incrementAndGet() == 100) {
                replica.kill();
            }
            return call.proceed();
        };

        passTheTimer();

        assertThat(cluster.letters).hasSize(1);
        assertThat(writes).hasValue(0);
    }
}
