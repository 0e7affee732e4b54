package dev.kedge.internal.state;

import static dev.kedge.internal.state.Shop.order;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Publish;
import dev.kedge.RetryLaterException;
import dev.kedge.State;
import dev.kedge.StateStore;
import dev.kedge.internal.codec.json.JsonCodec;
import dev.kedge.internal.state.Shop.Order;
import dev.kedge.internal.state.Shop.Orders;
import dev.kedge.internal.state.store.Changes;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.json.JsonMapper;

/** What passes between the calls of one round, and how much a round may hold. */
class RoundValuesTest {

    @RegisterExtension
    final Cluster cluster = new Cluster();

    private final FakeTopic orders = cluster.topic("orders");
    private final List<Changes> written = new ArrayList<>();

    record Note(String text, long count) {}

    record Nested(Note note, BigDecimal amount, Instant at, DayOfWeek day) {}

    record WithList(List<String> items) {}

    record WithDate(Date at) {}

    record WithIgnored(long kept, @JsonIgnore long lost) {}

    record WithFormat(
            @JsonFormat(pattern = "yyyy", timezone = "UTC") Instant at) {}

    /** Sets a text of as many characters as the order's amount, and says whether it was given the last call's object. */
    @Bolt("notes")
    @Publish(topic = "same")
    static class Notes {
        private Note last;

        @Input(from = "orders", groupBy = "merchantId")
        boolean add(Order order, State<Note> state) {
            Note before = state.orElse(new Note("", 0));
            @SuppressWarnings("ReferenceEquality")
            boolean same = before == last;
            last = new Note("x".repeat((int) order.amount()), before.count() + 1);
            state.set(last);
            return same;
        }
    }

    /** Holds the store up once, so that what is sent meanwhile comes as one round. */
    private Cluster.Replica startWithRoundOf(Order... round) {
        Cluster.Replica shop = cluster.start(Orders.class, Notes.class);
        orders.send(order("first", "m", 1));
        cluster.runFor(1);
        long until = cluster.now().toEpochMilli() + 500;
        cluster.fault = (replica, call) -> {
            if (call.getMethod().getName().equals("read") && cluster.now().toEpochMilli() < until) {
                throw new RetryLaterException("The database is down");
            }
            if (call.getMethod().getName().equals("write")) {
                written.add((Changes) call.getArguments()[0]);
            }
            return call.proceed();
        };
        orders.send((Object[]) round);
        cluster.runFor(60);
        return shop;
    }

    private static Note noteOf(Cluster.Replica shop, String merchant) {
        return shop.bean(StateStore.class).get("notes", merchant, Note.class).orElseThrow();
    }

    @Test
    void anImmutableValuePassesFromCallToCallAndIsWrittenOnce() {
        Cluster.Replica shop = startWithRoundOf(order("1", "m", 1), order("2", "m", 2), order("3", "m", 3));

        assertThat(cluster.published("same", Boolean.class)).containsExactly(false, false, true, true);
        assertThat(written)
                .singleElement()
                .satisfies(changes -> assertThat(changes.updates()).hasSize(1));
        assertThat(noteOf(shop, "m")).isEqualTo(new Note("xxx", 4));
    }

    @Test
    void aValueThatIsTooLargeFailsOnlyItsOwnRecord() {
        Cluster.Replica shop =
                startWithRoundOf(order("1", "m", 1), order("huge", "m", ValueJson.LONGEST), order("3", "other", 3));

        assertThat(orders.deadLetters()).hasSize(1);
        assertThat(noteOf(shop, "m")).isEqualTo(new Note("x", 2));
        assertThat(noteOf(shop, "other")).isEqualTo(new Note("xxx", 1));
    }

    @Test
    void roundsOfLargeValuesShrink() {
        startWithRoundOf(order("large", "m", 1 << 20));
        long until = cluster.now().toEpochMilli() + 500;
        Cluster.StoreFault recording = cluster.fault;
        cluster.fault = (replica, call) -> {
            if (call.getMethod().getName().equals("read") && cluster.now().toEpochMilli() < until) {
                throw new RetryLaterException("The database is down");
            }
            return recording.around(replica, call);
        };

        IntStream.range(0, 30).forEach(i -> orders.send(order("large", "m" + i, 1 << 20)));
        cluster.runFor(60);

        assertThat(orders.lag()).isZero();
        assertThat(written).map(changes -> changes.inserts().size()).contains(7).allMatch(size -> size <= 8);
    }

    @Test
    void onlyScalarsAndRecordsOfThemWithNoAnnotationCountAsImmutable() {
        JsonCodec json = new JsonCodec(JsonMapper.shared());

        assertThat(List.of(Long.class, String.class, DayOfWeek.class, Note.class, Nested.class))
                .allMatch(type -> json.stored(type).isImmutable());
        assertThat(List.of(
                        Object.class,
                        long[].class,
                        StringBuilder.class,
                        WithList.class,
                        WithDate.class,
                        WithIgnored.class,
                        WithFormat.class))
                .noneMatch(type -> json.stored(type).isImmutable());
    }
}
