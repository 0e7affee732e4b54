package dev.kedge.internal.window;

import static dev.kedge.internal.window.Events.at;
import static dev.kedge.internal.window.Events.second;
import static dev.kedge.internal.window.Events.tick;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Merge;
import dev.kedge.Pane;
import dev.kedge.Publish;
import dev.kedge.State;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.internal.spi.Commits;
import dev.kedge.internal.state.Cluster;
import dev.kedge.internal.state.FakeTopic;
import dev.kedge.internal.state.Shop.Order;
import dev.kedge.internal.state.Shop.Orders;
import dev.kedge.internal.state.store.Namespace;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** G11, for sliding windows with a {@code @Merge}. They must give what those without one give. */
class SlicedWindowsTest {

    private final AtomicInteger failures = new AtomicInteger();

    @RegisterExtension
    final Cluster cluster = new Cluster().with(AtomicInteger.class, failures);

    private final FakeTopic orders = cluster.topic("orders");

    @Bolt("sums")
    @Windowed(size = "${size:60s}", slide = "${slide:10s}", lateness = "30s")
    @Publish(topic = "sums")
    @Publish(stream = "late", topic = "late")
    static class Plain {
        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, State<List<String>> ids) {
            if (order.amount() > 0) {
                ids.set(Stream.concat(ids.orElse(List.of()).stream(), Stream.of(order.orderId()))
                        .toList());
            }
        }

        @WindowEnd
        String close(Pane<String, List<String>> pane) {
            return "%s %s %s %s"
                    .formatted(
                            pane.key(),
                            pane.start(),
                            pane.end(),
                            pane.value().stream().sorted().toList());
        }
    }

    @Bolt("sums")
    static class Sliced extends Plain {
        private final AtomicInteger failures;

        Sliced(AtomicInteger failures) {
            this.failures = failures;
        }

        @Merge
        List<String> merge(List<String> earlier, List<String> later) {
            earlier.addAll(later);
            if (failures.getAndDecrement() > 0) {
                throw new IllegalStateException("after it has changed its argument");
            }
            return earlier;
        }
    }

    /** Some are beyond the lateness, and so miss their first windows or all. */
    private static void feed(Cluster into, int from, int to) {
        for (int i = from; i < to; i++) {
            Random random = new Random(i * 7_919L);
            boolean straggler = i % 20 == 0;
            if (straggler) {
                into.runFor(2);
            }
            long time = 3L * i - random.nextInt(straggler ? 150 : 30);
            into.topic("orders").send(new Order("o" + i, "m" + random.nextInt(2), 1, second(time)));
        }
    }

    private static List<String> finish(Cluster of) {
        of.topic("orders").send(tick(100_000));
        of.runFor(5);
        return Stream.concat(of.published("sums").stream(), of.published("late").stream())
                .map(tuple -> tuple.payload(Object.class) + " " + tuple.eventTime())
                .toList();
    }

    private static List<String> withoutMerge(String... properties) {
        try (Cluster plain = new Cluster().with(properties)) {
            plain.start(Orders.class, Plain.class);
            feed(plain, 0, 300);
            return finish(plain);
        }
    }

    @ParameterizedTest
    @CsvSource({"60s, 10s", "25s, 10s", "600s, 4s"})
    void theResultsAreThoseOfWindowsWithoutAMerge(String size, String slide) {
        cluster.with("size=" + size, "slide=" + slide).start(Orders.class, Sliced.class);
        failures.set(2);

        feed(cluster, 0, 300);

        assertThat(finish(cluster))
                .hasSizeGreaterThan(100)
                .containsExactlyInAnyOrderElementsOf(withoutMerge("size=" + size, "slide=" + slide));
        assertThat(cluster.store.count(new Namespace("shop/sums", Namespace.Kind.SLICES)))
                .isZero();
    }

    @Test
    void aReleaseThatAddsTheMergeKeepsTheOpenWindowsWhole() {
        Cluster.Replica before = cluster.start(Orders.class, Plain.class);
        feed(cluster, 0, 160);
        cluster.runFor(2);
        before.kill();

        cluster.start(Orders.class, Sliced.class);
        feed(cluster, 160, 300);

        assertThat(finish(cluster)).containsExactlyInAnyOrderElementsOf(withoutMerge());
    }

    @Test
    void aTupleWritesOneRowHoweverManyWindowsHoldIt() {
        Cluster.Replica shop = cluster.with("size=1h", "slide=1s").start(Orders.class, Sliced.class);

        for (int i = 0; i < 10; i++) {
            orders.send(at(i, "o" + i));
            cluster.runFor(1);
        }

        assertThat(shop.bean(Commits.class).byBolt().get("sums").values().sum()).isEqualTo(10);
        assertThat(finish(cluster)).hasSize(3_609);
    }
}
