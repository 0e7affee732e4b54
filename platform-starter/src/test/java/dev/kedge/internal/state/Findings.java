package dev.kedge.internal.state;

import dev.kedge.Bolt;
import dev.kedge.Expired;
import dev.kedge.Input;
import dev.kedge.Join;
import dev.kedge.Merge;
import dev.kedge.OnExpire;
import dev.kedge.Pane;
import dev.kedge.State;
import dev.kedge.StateMap;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.internal.state.Accounts.Outside;
import dev.kedge.internal.state.Shop.Order;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.beans.factory.annotation.Autowired;

/**
 * Two releases of sessions, sliced windows, a join and a repeating timer, whose results are added up in the maps of the
 * bolt "findings". For {@link DayTwoSimulationTest}.
 */
final class Findings {

    static final List<Class<?>> FIRST_RELEASE =
            List.of(FirstSessions.class, FirstSlices.class, FirstJoin.class, FirstTimer.class, FirstFindings.class);

    static final List<Class<?>> RENAMED_BEHIND_CHECK = List.of(
            RenamedSessions.class, RenamedSlices.class, RenamedJoin.class, RenamedTimer.class, RenamedFindings.class);

    private static final long NEAR_MILLIS = 3_000;
    private static final long SLIDE_MILLIS = 10_000;
    private static final String DRAINED = "drained";

    private Findings() {}

    /** A merchant's map, from all the orders in the order of their times. */
    static Map<String, Long> expected(String merchant, List<Order> all) {
        List<Order> orders = all.stream()
                .filter(order -> order.merchantId().equals(merchant))
                .toList();
        Map<String, Long> found = new HashMap<>();
        int first = 0;
        for (int i = 0; i < orders.size(); i++) {
            Order order = orders.get(i);
            long time = timeOf(order);
            long slice = time - time % SLIDE_MILLIS;
            found.merge(DRAINED, order.amount(), Long::sum);
            found.merge(span(slice - SLIDE_MILLIS, slice + SLIDE_MILLIS), order.amount(), Long::sum);
            found.merge(span(slice, slice + 2 * SLIDE_MILLIS), order.amount(), Long::sum);
            orders.stream()
                    .filter(other -> Math.abs(timeOf(other) - time) <= NEAR_MILLIS)
                    .forEach(other -> found.put(order.orderId() + '+' + other.orderId(), 1L));
            if (i + 1 == orders.size() || timeOf(orders.get(i + 1)) >= time + NEAR_MILLIS) {
                long sum = orders.subList(first, i + 1).stream()
                        .mapToLong(Order::amount)
                        .sum();
                found.merge(span(timeOf(orders.get(first)), time + NEAR_MILLIS), sum, Long::sum);
                first = i + 1;
            }
        }
        return found;
    }

    private static long timeOf(Order order) {
        return order.time().toEpochMilli();
    }

    private static String span(long start, long end) {
        return start + ".." + end;
    }

    record Finding(String merchantId, String what, long amount) {
        void addTo(StateMap<String, Long> found) {
            found.put(what, found.get(what).orElse(0L) + amount);
        }
    }

    abstract static class Summing {
        @Autowired
        Outside outside;

        void add(Order order, State<Long> sum) {
            sum.set(sum.orElse(0L) + outside.factor * order.amount());
        }

        @Merge
        Long merge(Long earlier, Long later) {
            return earlier + later;
        }

        @WindowEnd
        Finding end(Pane<String, Long> pane) {
            return new Finding(
                    pane.key(), span(pane.start().toEpochMilli(), pane.end().toEpochMilli()), pane.value());
        }
    }

    abstract static class Joining {
        @Autowired
        Outside outside;

        Finding pair(Order left, Order right) {
            return new Finding(left.merchantId(), left.orderId() + '+' + right.orderId(), outside.factor);
        }
    }

    /** Each time that its timer fires, it lets one order go. */
    abstract static class Draining {
        @Autowired
        Outside outside;

        void keep(Order order, State<Long> kept, StateMap<String, Long> amounts) {
            if (kept.get().isEmpty()) {
                kept.expireAt(order.time().plusSeconds(5));
            }
            kept.set(kept.orElse(0L) + 1);
            amounts.put(order.orderId(), outside.factor * order.amount());
        }

        @OnExpire
        Finding drain(Expired<String, Long> expired, State<Long> kept, StateMap<String, Long> amounts) {
            Map.Entry<String, Long> first = amounts.entries().findFirst().orElseThrow();
            amounts.remove(first.getKey());
            if (expired.value() > 1) {
                kept.set(expired.value() - 1);
                kept.expireAt(expired.time().plusSeconds(2));
            }
            return new Finding(expired.key(), DRAINED, first.getValue());
        }
    }

    @Bolt("visits")
    @Windowed(gap = "3s")
    static class FirstSessions extends Summing {
        @Input(from = "charge", groupBy = "merchantId")
        void take(Order order, State<Long> sum) {
            add(order, sum);
        }
    }

    @Bolt("rolling")
    @Windowed(size = "20s", slide = "10s")
    static class FirstSlices extends Summing {
        @Input(from = "charge", groupBy = "merchantId")
        void take(Order order, State<Long> sum) {
            add(order, sum);
        }
    }

    @Bolt("pairs")
    static class FirstJoin extends Joining {
        @Input(from = "orders", groupBy = "merchantId")
        @Input(from = "charge", groupBy = "merchantId")
        @Join(within = "3s")
        Finding take(Order left, Order right) {
            return pair(left, right);
        }
    }

    @Bolt("drains")
    static class FirstTimer extends Draining {
        @Input(from = "charge", groupBy = "merchantId")
        void take(Order order, State<Long> kept, StateMap<String, Long> amounts) {
            keep(order, kept, amounts);
        }
    }

    @Bolt("findings")
    static class FirstFindings {
        @Input(from = "visits", groupBy = "merchantId")
        @Input(from = "rolling", groupBy = "merchantId")
        @Input(from = "pairs", groupBy = "merchantId")
        @Input(from = "drains", groupBy = "merchantId")
        void take(Finding finding, StateMap<String, Long> found) {
            finding.addTo(found);
        }
    }

    @Bolt(name = "stays", formerly = "visits")
    @Windowed(gap = "3s")
    static class RenamedSessions extends Summing {
        @Input(from = "check", groupBy = "merchantId")
        void take(Order order, State<Long> sum) {
            add(order, sum);
        }
    }

    @Bolt(name = "sliding", formerly = "rolling")
    @Windowed(size = "20s", slide = "10s")
    static class RenamedSlices extends Summing {
        @Input(from = "check", groupBy = "merchantId")
        void take(Order order, State<Long> sum) {
            add(order, sum);
        }
    }

    @Bolt(name = "matches", formerly = "pairs")
    static class RenamedJoin extends Joining {
        @Input(from = "orders", groupBy = "merchantId")
        @Input(from = "check", groupBy = "merchantId")
        @Join(within = "3s")
        Finding take(Order left, Order right) {
            return pair(left, right);
        }
    }

    @Bolt(name = "batches", formerly = "drains")
    static class RenamedTimer extends Draining {
        @Input(from = "check", groupBy = "merchantId")
        void take(Order order, State<Long> kept, StateMap<String, Long> amounts) {
            keep(order, kept, amounts);
        }
    }

    @Bolt("findings")
    static class RenamedFindings {
        @Input(from = "stays", groupBy = "merchantId")
        @Input(from = "sliding", groupBy = "merchantId")
        @Input(from = "matches", groupBy = "merchantId")
        @Input(from = "batches", groupBy = "merchantId")
        void take(Finding finding, StateMap<String, Long> found) {
            finding.addTo(found);
        }
    }
}
