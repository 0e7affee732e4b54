package dev.kedge.internal.window;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Pane;
import dev.kedge.Publish;
import dev.kedge.RetryLaterException;
import dev.kedge.Source;
import dev.kedge.SourceEmitter;
import dev.kedge.Spout;
import dev.kedge.State;
import dev.kedge.TopologyOperations;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.internal.assembly.StateFeature;
import dev.kedge.internal.spi.Troubles;
import dev.kedge.internal.state.Cluster;
import dev.kedge.internal.state.Shop.Order;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** A {@link Source} has no partitions or commits, and its windows are right all the same. */
class SourceWindowsTest {

    private final Device device = new Device();

    @RegisterExtension
    final Cluster cluster = new Cluster().with(Device.class, device).with("kedge.idle-timeout=1s");

    static final class Device {
        final Queue<Order> readings = new ArrayDeque<>();
        boolean unplugged;
        String stuck = "";

        void read(String id, long millis) {
            readings.add(new Order(id, id, 1, Cluster.START.minusSeconds(3_600).plusMillis(millis)));
        }
    }

    @Spout(name = "device", eventTime = "time", key = "orderId")
    record Readings(Device device) implements Source<Order> {
        @Override
        public void next(SourceEmitter<Order> out) {
            if (device.unplugged) {
                throw new RetryLaterException("unplugged");
            }
            Order next = device.readings.poll();
            if (next != null) {
                out.emit(next, next.orderId());
            }
        }
    }

    @Bolt("count")
    @Windowed(size = "2s")
    @Publish(topic = "counts")
    record Count(Device device) {
        @Input(from = "device")
        void add(Order reading, State<Integer> count) {
            if (reading.orderId().equals(device.stuck)) {
                throw new RetryLaterException("stuck");
            }
            count.set(count.orElse(0) + 1);
        }

        @WindowEnd
        String close(Pane<String, Integer> pane) {
            return pane.key() + "=" + pane.value();
        }
    }

    private List<String> counts() {
        return cluster.published("counts", String.class);
    }

    @Test
    void aLaterMessageClosesAWindowWithNoTimePassingAndTheLastClosesWhenAllIsQuiet() {
        cluster.start(Readings.class, Count.class);
        device.read("a", 0);
        device.read("a", 0);
        device.read("b", 2_000);

        cluster.clock.runUntilIdle();
        assertThat(counts()).containsExactly("a=1");
        cluster.runFor(2);
        assertThat(counts()).containsExactly("a=1", "b=1");
    }

    @Test
    void aMessageThatIsStillBeingRetriedIsNotOvertaken() {
        cluster.start(Readings.class, Count.class);
        device.stuck = "a";
        device.read("a", 0);
        device.read("b", 60_000);
        cluster.runFor(4);
        assertThat(counts()).isEmpty();

        device.stuck = "";
        cluster.runFor(7);

        assertThat(counts()).containsExactly("a=1", "b=1");
    }

    @Test
    void aSourceThatIsPausedOrFailingIsNotQuiet() {
        TopologyOperations operations =
                cluster.start(Readings.class, Count.class).bean(TopologyOperations.class);
        device.read("a", 0);
        cluster.clock.runUntilIdle();

        operations.pause("device");
        cluster.runFor(60);
        device.unplugged = true;
        operations.resume("device");
        cluster.runFor(60);

        assertThat(counts()).isEmpty();
    }

    @Test
    void aSecondReplicaThatKeepsTimeIsReportedAndARestartIsNot() {
        Cluster.Replica first = cluster.start(Readings.class, Count.class);
        device.read("a", 0);
        cluster.runFor(20);
        first.restart();
        cluster.runFor(20);
        assertThat(first.bean(StateFeature.class).troubles()).isEmpty();

        Cluster.Replica second = cluster.start(Readings.class, Count.class);
        cluster.runFor(20);

        assertThat(List.of(first, second))
                .flatMap(replica -> replica.bean(StateFeature.class).troubles())
                .anySatisfy(trouble -> assertThat(trouble).contains("'count'", "Source 'device'", "one replica"));
    }

    @Test
    void anErrorInTheBackgroundShowsInHealthAndWindowsCloseOnceItIsOver() {
        Troubles troubles = cluster.start(Readings.class, Count.class).bean(StateFeature.class);
        cluster.fault = (replica, call) -> {
            if (call.getMethod().getName().equals("due")) {
                throw new OutOfMemoryError();
            }
            return call.proceed();
        };
        device.read("a", 0);
        cluster.runFor(5);
        assertThat(troubles.troubles()).singleElement().asString().contains("'count'", "OutOfMemoryError");

        cluster.fault = (replica, call) -> call.proceed();
        cluster.runFor(10);

        assertThat(counts()).containsExactly("a=1");
    }

    @Spout(name = "device", eventTime = "time", key = "orderId")
    record Nameless(Device device) implements Source<Order> {
        @Override
        public void next(SourceEmitter<Order> out) {
            Order next = device.readings.poll();
            if (next != null) {
                out.emit(next, List.of("device", new Object()));
            }
        }
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void aMessageIdThatIsOnlyAHashCodeIsRefusedBeforeStateTakesItForADuplicate(CapturedOutput log) {
        cluster.start(Nameless.class, Count.class);
        device.read("a", 0);
        cluster.runFor(10);

        assertThat(counts()).isEmpty();
        assertThat(log).contains("java.lang.Object has no toString of its own");
    }
}
