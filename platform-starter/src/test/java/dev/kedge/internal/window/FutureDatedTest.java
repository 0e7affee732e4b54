package dev.kedge.internal.window;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.kedge.internal.engine.FutureTimes;
import dev.kedge.internal.engine.Progress;
import dev.kedge.internal.state.Cluster;
import dev.kedge.internal.state.FakeTopic;
import dev.kedge.internal.state.Shop.Order;
import dev.kedge.internal.state.Shop.Orders;
import dev.kedge.internal.state.Shop.Refunds;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.StateRow;
import dev.kedge.internal.window.SourceWindowsTest.Count;
import dev.kedge.internal.window.SourceWindowsTest.Device;
import dev.kedge.internal.window.SourceWindowsTest.Readings;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A record that is dated ahead of the clock counts once the clock has passed it, and never sooner. */
class FutureDatedTest {

    private static final long HOUR = 3_600;
    private static final long DAY = 24 * HOUR;

    private final Device device = new Device();

    @RegisterExtension
    final Cluster cluster = new Cluster().with(Device.class, device);

    private final FakeTopic orders = cluster.topic("orders");
    private int sent;

    private Cluster.Replica start() {
        return cluster.start(Orders.class, Refunds.class, Gmv.PerMinute.class);
    }

    private Order at(long second) {
        return new Order("o" + sent++, "m", 1, Cluster.START.plusSeconds(second));
    }

    private static Gmv gmv(long start, long amount) {
        return new Gmv("m", Cluster.START.plusSeconds(start), amount);
    }

    private List<Gmv> results() {
        return cluster.published("gmv", Gmv.class);
    }

    @Test
    void recordsSecondsAheadCloseTheirWindowOnTimeBehindHistoryAndBesideADeviceThatIsADayAhead() {
        start();
        orders.send(at(-HOUR));
        IntStream.range(0, 300).forEach(i -> orders.send(at(DAY + i), at(3 + i % 30)));

        cluster.runFor(68);
        assertThat(results()).containsExactly(gmv(-HOUR, 1));
        cluster.runFor(4);
        assertThat(results()).containsExactly(gmv(-HOUR, 1), gmv(0, 300));
    }

    @Test
    void theCreditOutlastsARestart() {
        Cluster.Replica first = start();
        orders.send(at(-HOUR), at(30), at(DAY));
        cluster.runFor(5);
        first.kill();

        start();
        cluster.runFor(70);

        assertThat(results()).containsExactly(gmv(-HOUR, 1), gmv(0, 1));
    }

    @Test
    void theCreditOvertakesNeitherABacklogNorOldRecordsThatKeepComing() {
        start();
        orders.send(at(-HOUR), at(5));
        cluster.runFor(2);
        orders.pause(0, true);
        orders.send(at(-HOUR + 1));
        cluster.runFor(30);
        orders.pause(0, false);
        for (int second = 2; second < 90; second++) {
            orders.send(at(-HOUR + second));
            cluster.runFor(1);
        }

        assertThat(results()).containsExactly(gmv(-HOUR, 60));
        assertThat(cluster.published("late")).isEmpty();
    }

    @Test
    void aSourceGetsTheCreditToo() {
        cluster.with("kedge.idle-timeout=1s").start(Readings.class, Count.class);
        device.read("old", 0);
        device.read("tomorrow", (HOUR + DAY) * 1_000);
        device.read("soon", (HOUR + 3) * 1_000);

        cluster.runFor(6);

        assertThat(cluster.published("counts", String.class)).containsExactly("old=1", "soon=1");
    }

    @Test
    void aSourcesCreditOutlastsARestartAndIsForgottenOnceTimeHasPassedIt() {
        Cluster.Replica first = cluster.with("kedge.idle-timeout=1s").start(Readings.class, Count.class);
        device.read("old", 0);
        device.read("soon", (HOUR + 21) * 1_000);
        cluster.runFor(5);
        assertThat(parked())
                .extracting(StateRow::key, StateRow::value)
                .containsExactly(tuple(
                        "{\"list\":[\"__future\",\"device\"]}",
                        "[" + Cluster.START.plusSeconds(21).toEpochMilli() + "]"));
        first.kill();

        cluster.start(Readings.class, Count.class);
        cluster.runFor(25);

        assertThat(cluster.published("counts", String.class)).containsExactly("old=1", "soon=1");
        assertThat(parked()).isEmpty();
    }

    private List<StateRow> parked() {
        return cluster.store.due(new Namespace("shop/", Namespace.Kind.PARKED), StateRow.NEVER - 1, null, 10);
    }

    @Test
    void aFewTimesStandForAnyNumberAndThoseNearThePresentAreKeptBest() {
        long day = Duration.ofDays(1).toMillis();
        FutureTimes future = FutureTimes.EMPTY;
        long now = 0;
        for (; now < 600_000; now += 100) {
            future = future.with(now + day, now).with(now + 3_000, now).with(now + 365 * day, now);
        }

        assertThat(future.times()).hasSizeLessThanOrEqualTo(8);
        assertThat(future.newestBy(2_999)).isEqualTo(Progress.NONE);
        assertThat(future.newestBy(now + 3_000)).isEqualTo(now + 2_900);
        assertThat(future.newestBy(now + day)).isEqualTo(now + day - 100);
    }
}
