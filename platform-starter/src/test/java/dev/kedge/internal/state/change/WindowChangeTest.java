package dev.kedge.internal.state.change;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Pane;
import dev.kedge.Publish;
import dev.kedge.State;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.internal.state.Cluster.Replica;
import dev.kedge.internal.state.Shop.Order;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.StateRow;
import java.time.ZoneOffset;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WindowChangeTest extends Releases {

    @Bolt("gmv")
    @Windowed(size = "${size}", slide = "${slide:}")
    @Publish(topic = "gmv")
    static class Gmv {
        @Input(from = "orders", groupBy = "${key:merchantId}")
        void add(Order order, State<Long> total) {
            total.set(total.orElse(0L) + order.amount());
        }

        @WindowEnd
        String close(Pane<String, Long> pane) {
            return "%tR-%tR=%d"
                    .formatted(pane.start().atZone(ZoneOffset.UTC), pane.end().atZone(ZoneOffset.UTC), pane.value());
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theFirstLongerWindowIsKnownToBePartialUntilItCloses(boolean recorded) {
        cluster.with("size=1m");
        Replica first = recorded ? start(Gmv.class) : startFirstRelease(Gmv.class);
        order(0, 60, 120);
        stop(first);

        cluster.with("size=5m");
        Replica one = start(Gmv.class);
        order(180, 240);
        Replica two = start(Gmv.class);
        cluster.runFor(120);

        assertThat(troubles(one))
                .singleElement()
                .asString()
                .contains(
                        "'gmv' has windows of 5m, and has run with windows of 1m",
                        "start before 2029-12-31T23:03:00Z are partial",
                        "end after 2029-12-31T23:05:00Z are whole");
        assertThat(troubles(two)).isEqualTo(troubles(one));
        order(300, 600);
        cluster.runFor(6);
        assertThat(cluster.published("gmv", String.class))
                .containsExactly(
                        "23:00-23:01=100", "23:01-23:02=100", "23:02-23:03=100", "23:00-23:05=200", "23:05-23:10=100");
        assertThat(troubles(one)).isEmpty();
        assertThat(troubles(two)).isEmpty();
    }

    @Test
    void anotherSlideIsReported() {
        cluster.with("size=5m");
        Replica first = start(Gmv.class);
        order(0, 130);
        stop(first);
        cluster.with("slide=1m");

        assertThat(troubles(start(Gmv.class)))
                .singleElement()
                .asString()
                .contains("windows of 5m every 1m, and has run with windows of 5m.");
    }

    @Test
    void theWarningLastsWhileAReplicaWithTheOtherWindowsTakesTuples() {
        cluster.with("size=1m");
        Replica old = start(Gmv.class);
        order(0);
        cluster.with("size=5m");
        Replica next = start(Gmv.class);
        cluster.runFor(20);
        order(310, 430);
        cluster.runFor(6);
        stop(old);
        cluster.runFor(120);

        assertThat(troubles(next)).singleElement().asString().contains("start before 2029-12-31T23:08:00Z are partial");
    }

    @Test
    void anotherKeyIsReportedUntilTheOpenPanesHaveClosed() {
        cluster.with("size=1m");
        Replica first = start(Gmv.class);
        order(0);
        stop(first);
        cluster.with("key=orderId");

        Replica second = start(Gmv.class);
        assertThat(troubles(second))
                .singleElement()
                .asString()
                .contains("keyed by orderId (text)", "end by 2029-12-31T23:01:00Z are partial");
        order(60);
        cluster.runFor(6);
        assertThat(troubles(second)).isEmpty();
    }

    @Test
    void windowsThatHaveCountedNothingMayChangeInSilence() {
        cluster.with("size=1m");
        stop(start(Gmv.class));
        cluster.with("size=5m");

        Replica second = start(Gmv.class);
        order(0, 70);
        cluster.runFor(20);

        assertThat(troubles(second)).isEmpty();
    }

    @Test
    void panesOfAnotherSizeAreFoundBehindManyKeys() {
        Namespace panes = new Namespace("shop/gmv", Namespace.Kind.PANE);
        IntStream.range(0, 5_000)
                .forEach(i -> cluster.store.put(panes, new StateRow(new UUID(1, i), 0, "null", "1", 0, 300_000)));
        cluster.store.put(panes, new StateRow(new UUID(0, 0), 0, "null", "1", 300_000, 360_000));

        OpenPanes open = OpenPanes.read(cluster.store, panes);

        assertThat(open.sizesApartFrom(List.of(new BoltShape.Window(300_000, 300_000, null))))
                .containsExactly(60_000L);
    }
}
