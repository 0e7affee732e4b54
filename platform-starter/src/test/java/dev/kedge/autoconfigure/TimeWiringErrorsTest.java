package dev.kedge.autoconfigure;

import static dev.kedge.autoconfigure.Applications.onVirtualClock;
import static dev.kedge.autoconfigure.WiringErrorsTest.assertProblems;

import dev.kedge.Bolt;
import dev.kedge.Emitter;
import dev.kedge.Expired;
import dev.kedge.Grouping;
import dev.kedge.Idempotent;
import dev.kedge.Input;
import dev.kedge.Join;
import dev.kedge.Merge;
import dev.kedge.OnExpire;
import dev.kedge.Output;
import dev.kedge.Pane;
import dev.kedge.State;
import dev.kedge.StateMap;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** G1, for sessions, calendars, maps and joins. */
@SuppressWarnings("unused") // The handlers are never called.
class TimeWiringErrorsTest {

    record Order(String orderId, int number) {}

    record Payment(long number, String orderId) {}

    @Bolt("shop")
    static class Shop {
        @Input(from = "words")
        void parse(
                String word, @Output("orders") Emitter<Order> orders, @Output("payments") Emitter<Payment> payments) {}
    }

    @Bolt("windowed")
    @Windowed(size = "${size:}", slide = "${slide:}", gap = "${gap:}", zone = "${zone:}")
    static class Counts {
        @Input(from = "words")
        void add(String word, State<Long> count) {}

        @WindowEnd
        void close(Pane<String, Long> pane) {}
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            size=                                   | @Windowed needs a size, or a gap for sessions
            gap=1m                                  | sessions need a @Merge method
            size=1mo                                | weeks and months need a zone
            size=1h zone=Asia/Kolkata               | With a zone it must be whole days, weeks or months
            size=1M zone=UTC                        | like 1d, 1w or 1mo
            size=1d zone=Europe/Berlim              | there is no time zone 'Europe/Berlim'. Did you mean 'Europe/Berlin'?
            size=1mo slide=1d zone=UTC              | a whole number of its slide's unit, which is days
            size=10d slide=1w zone=UTC              | a whole number of its slide's unit, which is weeks
            size=1d slide=1w zone=UTC               | slide's unit; slide is longer than its size
            size=1h slide=1s                        | With a @Merge method the limit is 10000
            gap=1m size=1m                          | sessions, which have no size, slide or zone; need a @Merge
            """, quoteCharacter = '"')
    void windowsThatCannotBeAreRefused(String properties, String problems) {
        assertProblems(onVirtualClock(Counts.class).withPropertyValues(properties.split(" ")), problems.split("; "));
    }

    @Bolt("merges")
    @Windowed(gap = "1m")
    static class WrongMerge {
        @Input(from = "words")
        void add(String word, State<Long> count, StateMap<String, Long> seen) {}

        @Merge
        String merge(long earlier, Long later) {
            return "";
        }

        @WindowEnd
        void close(Pane<String, Long> pane) {}
    }

    @Bolt("maps")
    static class WrongMaps {
        @Input(from = "words")
        void add(String word, State<Long> count, StateMap<String, Long> seen) {}

        @Input(from = "shop", stream = "orders", grouping = Grouping.SHUFFLE)
        void anywhere(Order order, StateMap<String, Long> seen) {}

        @OnExpire
        void expire(Expired<String, Long> expired, State<String> count, StateMap<Long, Long> seen) {}

        @Merge
        Long merge(Long earlier, Long later) {
            return earlier;
        }
    }

    @Test
    void mergesAndMapsMustFitTheirBolt() {
        assertProblems(
                onVirtualClock(Shop.class, WrongMerge.class, WrongMaps.class),
                "WrongMerge#add: a @Windowed bolt cannot have a StateMap",
                "WrongMerge#merge: a @Merge method must take two values of the bolt's state and return one, each a java.lang.Long",
                "WrongMaps#anywhere: State needs each key on one task",
                "A bolt has one type of map",
                "A bolt has one type of state",
                "WrongMaps#merge: @Merge needs @Windowed");
    }

    @Bolt("one")
    static class OneInput {
        @Input(from = "shop", stream = "orders", groupBy = "orderId")
        @Join(within = "1m")
        void pair(Order order, Payment payment) {}
    }

    @Bolt("swapped")
    static class Swapped {
        @Input(from = "shop", stream = "orders", groupBy = "number")
        @Input(from = "shop", stream = "payments", groupBy = "number")
        @Join(within = "soon", unique = "shop")
        void pair(Payment payment, Order order) {}
    }

    @Bolt("keys")
    static class OtherKeys {
        @Input(from = "shop", stream = "orders", groupBy = "orderId")
        @Input(from = "shop", stream = "payments", groupBy = "number")
        @Join(within = "1m")
        @Idempotent
        void pair(Order order, Payment payment, State<Long> count) {}
    }

    @Bolt("crowded")
    static class Crowded {
        @Input(from = "shop", stream = "orders")
        @Input(from = "shop", stream = "payments")
        @Join(within = "1m")
        void pair(Order order, Payment payment, @Output("late-1") Emitter<String> out) {}

        @Input(from = "words")
        void other(String word) {}
    }

    @Test
    void joinsThatCannotWorkAreRefused() {
        assertProblems(
                onVirtualClock(Shop.class, OneInput.class, Swapped.class, OtherKeys.class, Crowded.class),
                "OneInput#pair: a @Join method needs exactly two @Inputs, and has 1",
                "Swapped#pair: within is 'soon', which is no duration",
                "Swapped#pair: it takes " + Payment.class.getName() + ", but stream 'orders'",
                "Swapped#pair: it takes " + Order.class.getName() + ", but stream 'payments'",
                "Swapped#pair: unique is 'shop', but must name just one of the inputs",
                "OtherKeys#pair: the key 'orderId' is a String and the key 'number' a Long, so none would match",
                "OtherKeys#pair: a @Join method takes a payload of each input",
                "OtherKeys#pair: a @Join method is called for many pairs at once",
                "Crowded#pair: a @Join needs groupBy on both inputs",
                "Crowded#other: a bolt with a @Join can have no other @Input method",
                "it emits on 'late-1', which is its late stream");
    }
}
