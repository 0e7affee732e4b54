package dev.kedge.internal.state;

import static dev.kedge.internal.state.Cluster.START;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Join;
import dev.kedge.Merge;
import dev.kedge.Pane;
import dev.kedge.Publish;
import dev.kedge.State;
import dev.kedge.StateMap;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.internal.state.Shop.Order;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A bolt of each kind that keeps maps or follows a calendar, on the {@link Shop}'s inputs. */
public final class TimedBolts {

    private TimedBolts() {}

    /** The times are in seconds since {@link Cluster#START}. */
    public record Result(String merchantId, long from, long to, long sum) {
        public static Result of(Pane<String, Long> pane) {
            return new Result(pane.key(), secondOf(pane.start()), secondOf(pane.end()), pane.value());
        }

        private static long secondOf(Instant time) {
            return Duration.between(START, time).toSeconds();
        }
    }

    public abstract static class Summing {
        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, State<Long> sum) {
            sum.set(sum.orElse(0L) + order.amount());
        }

        @WindowEnd
        Result end(Pane<String, Long> pane) {
            return Result.of(pane);
        }
    }

    public abstract static class Merging extends Summing {
        @Merge
        Long merge(Long earlier, Long later) {
            return earlier + later;
        }
    }

    @Bolt("visits")
    @Windowed(gap = "${gap:60s}")
    @Publish(topic = "visits")
    public static class Visits extends Merging {}

    @Bolt("rolling")
    @Windowed(size = "2m", slide = "1m")
    @Publish(topic = "rolling")
    public static class Rolling extends Merging {}

    @Bolt("days")
    @Windowed(size = "1d", zone = "${zone:Europe/Berlin}")
    @Publish(topic = "days")
    public static class Days extends Summing {}

    public static class Refunding {
        @Input(from = "orders", groupBy = "merchantId")
        @Input(from = "refunds", groupBy = "merchantId")
        @Join(within = "${within:60s}")
        String match(Order order, @Nullable Order refund) {
            return order.orderId() + '+' + (refund == null ? null : refund.orderId());
        }
    }

    @Bolt("refunded")
    @Publish(topic = "refunded")
    public static class Refunded extends Refunding {}

    public static class Keeping {
        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, State<Long> count, StateMap<Long, String> orders) {
            count.set(count.orElse(0L) + 1);
            orders.put(order.amount(), order.orderId());
        }
    }

    @Bolt("amounts")
    public static class Amounts extends Keeping {}
}
