package dev.kedge.internal.engine;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.entry;

import dev.kedge.Emitter;
import dev.kedge.Grouping;
import dev.kedge.Origin;
import dev.kedge.Tuple;
import dev.kedge.Values;
import dev.kedge.internal.graph.Stream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a tuple knows of itself: its id, time, origins, annotations and fields. */
class LineageTest {

    record Reading(String key, Instant time) {}

    @RegisterExtension
    final Rig rig = Rig.virtual();

    private final RigSpout orders = rig.spout("orders");

    /** State stores these ids, so a change here would make every stored tuple count again. */
    @Test
    void idsHaveTheirGoldenForm() {
        RigBolt etl = rig.bolt("etl")
                .from("orders")
                .emits(Stream.of(Stream.DEFAULT, Item.class), Stream.of("audit", Item.class))
                .auto(call -> {
                    call.emit(0, call.payload());
                    call.emit(1, call.payload());
                    call.emit(0, call.payload());
                });
        RigBolt one = rig.bolt("one").from("etl");
        RigBolt all = rig.bolt("all").from("etl", "audit", Grouping.ALL).tasks(2);
        orders.send("k", "a");
        rig.run();

        assertThat(ids(etl)).containsExactly("orders-0@0/orders:default:0");
        assertThat(ids(one))
                .containsExactly(
                        "orders-0@0/orders:default:0/etl:default:0", "orders-0@0/orders:default:0/etl:default:1");
        assertThat(ids(all))
                .containsExactlyInAnyOrder(
                        "orders-0@0/orders:default:0/etl:audit:0>0", "orders-0@0/orders:default:0/etl:audit:0>1");
    }

    @Test
    void aTupleHasTheSameIdHoweverItsParentWasHandled() {
        orders.reader(call -> call.emit(0, ((RigSpout.Message) call.payload()).value()));
        rig.bolt("auto").from("orders").auto(call -> emitTwice(call.emitter(0)));
        rig.bolt("manual").from("orders").manual(call -> emitTwice(call.emitter(0)));
        rig.bolt("batch").from("orders").batch(2, ofSeconds(1)).auto(call -> {
            call.inputs().forEach(input -> emitTwice(call.emitter(0).anchoredTo(input)));
            if (call.input().attempt() == 1) {
                throw new IllegalStateException("once");
            }
        });
        RigBolt leaf = rig.bolt("leaf").from("auto").from("manual").from("batch");
        orders.send("k", "a", "b");
        rig.run();

        assertThat(ids(leaf)).hasSize(12).doesNotHaveDuplicates();
        assertThat(ids(leaf).stream()
                        .map(id -> id.replaceAll("auto|manual|batch", "bolt"))
                        .distinct())
                .containsExactlyInAnyOrder(
                        "orders-0@0/orders:default:0/bolt:default:0",
                        "orders-0@0/orders:default:0/bolt:default:1",
                        "orders-0@1/orders:default:0/bolt:default:0",
                        "orders-0@1/orders:default:0/bolt:default:1");
    }

    @Test
    void anIdOutlastsARetryAReplayAndACrash() {
        RigBolt etl = rig.bolt("etl").from("orders");
        etl.auto(call -> {
            call.emit(0, call.payload());
            if (etl.calls().size() == 1) {
                throw new IllegalStateException("once");
            }
        });
        RigBolt leaf = rig.bolt("leaf").from("etl").holding();
        orders.send("k", "a");
        rig.advance(ofSeconds(1));
        leaf.tuple("a").fail();
        rig.advance(ofSeconds(1));
        rig.crash();
        rig.run();

        assertThat(ids(leaf)).hasSize(3).containsOnly("orders-0@0/orders:default:0/etl:default:0");
    }

    @Test
    void anEmitThatIsIgnoredAfterATimeoutLeavesItsIdToNoOther() {
        List<Emitter<Object>> emitters = new ArrayList<>();
        rig.bolt("manual").from("orders").manual(call -> emitters.add(call.emitter(0)));
        RigBolt leaf = rig.bolt("leaf").from("manual");
        orders.send("k", "a");
        rig.run();
        awaitReplay(() -> emitters.size() == 2);

        emitters.get(0).emit(new Item("k", "ignored"));
        emitters.get(0).unanchored().emit(new Item("k", "second"));
        emitters.get(1).emit(new Item("k", "first"));
        rig.run();

        assertThat(leaf.calls()).containsExactly("second", "first");
        assertThat(leaf.tuple("first").id()).endsWith("/manual:default:0");
        assertThat(leaf.tuple("second").id()).endsWith("/manual:default:1");
    }

    @Test
    void anEmitWhoseOtherAnchorHasTimedOutTakesNoIdOfTheAnchorThatIsLeft() {
        List<Emitter<Object>> emitters = new ArrayList<>();
        RigBolt join = rig.bolt("join").from("orders").manual(call -> emitters.add(call.emitter(0)));
        RigBolt leaf = rig.bolt("leaf").from("join");
        orders.send("k", "expired", "kept");
        rig.run();
        Tuple expired = join.tuple("expired");
        Tuple kept = join.tuple("kept");
        awaitReplay(() -> {
            kept.resetTimeout();
            return emitters.size() == 3;
        });

        emitters.get(1).anchoredTo(expired, kept).emit(new Item("k", "joined"));
        emitters.get(1).emit(new Item("k", "own"));
        rig.run();

        assertThat(leaf.tuple("joined").id()).startsWith(TupleIds.UNSTABLE);
        assertThat(leaf.tuple("joined").origins())
                .as("state knows a replay of the expired record by these")
                .containsExactly(expired.origins().get(0), kept.origins().get(0));
        assertThat(leaf.tuple("own").id()).isEqualTo(kept.id() + "/join:default:0");
    }

    private void awaitReplay(BooleanSupplier replayed) {
        for (int seconds = 0; !replayed.getAsBoolean(); seconds++) {
            assertThat(seconds).isLessThan(60);
            rig.advance(ofSeconds(1));
        }
    }

    @Test
    void theSameOffsetOfTwoTopicsIsNeverConfused() {
        RigSpout refunds = rig.spout("refunds");
        RigBolt bolt = rig.bolt("bolt").from("orders").from("refunds").holding();
        orders.send("k", "order");
        refunds.send("k", "refund");
        rig.run();
        bolt.tuple("refund").ack();
        rig.run();

        assertThat(ids(bolt)).hasSize(2).doesNotHaveDuplicates();
        assertThat(orders.acked()).isEmpty();
        assertThat(refunds.acked()).containsExactly("refund");
    }

    @Test
    void aTickEmitsTuplesWithNewIdsTheTimeOfTheClockAndNoOrigin() {
        rig.bolt("clock").from("orders").tick(ofSeconds(1), tick -> tick.emit(0, new Item(null, "tick")));
        RigBolt leaf = rig.bolt("leaf").from("clock");
        rig.advance(ofSeconds(2));

        assertThat(ids(leaf)).hasSize(2).doesNotHaveDuplicates().isEqualTo(ids(leaf));
        assertThat(leaf.tuple("tick").eventTime()).isEqualTo(Rig.START.plusSeconds(2));
        assertThat(leaf.tuple("tick").origins()).isEmpty();
    }

    @Test
    void eventTimeIsSetAtTheSpoutInheritedAndReportedToTheFeed() {
        orders.emits(Stream.of(Stream.DEFAULT, Reading.class), "key", "time");
        rig.bolt("etl").from("orders").auto(call -> call.emit(0, new Item("k", "a")));
        RigBolt leaf = rig.bolt("leaf").from("etl");
        orders.append(0, new Reading("k", Instant.ofEpochMilli(1234)));
        rig.run();

        assertThat(leaf.tuple("a").eventTime()).isEqualTo(Instant.ofEpochMilli(1234));
        assertThat(orders.outcomes().get(0).eventTime()).isEqualTo(1234);
    }

    @Test
    void withNoTimeFieldTheEventTimeIsWhenTheRecordWasFirstRead() {
        RigBolt bolt = rig.bolt("bolt").from("orders").holding();
        rig.advance(ofSeconds(5));
        orders.send("k", "a");
        rig.run();
        bolt.tuple("a").fail();
        rig.advance(ofSeconds(5));

        assertThat(bolt.tuples()).extracting(Tuple::eventTime).hasSize(2).containsOnly(Rig.START.plusSeconds(5));
    }

    @Test
    void aNullTimeMovesNoTimeAndIsFatalOnlyWhereItIsAskedFor() {
        orders.emits(Stream.of(Stream.DEFAULT, Reading.class), "key", "time");
        rig.bolt("bolt").from("orders").auto(call -> {
            if (call.input().key().equals("asks")) {
                call.input().eventTime();
            }
        });
        orders.append(0, new Reading("does not ask", null));
        orders.append(0, new Reading("asks", null));
        rig.run();

        assertThat(orders.outcomes())
                .extracting(RigSpout.Outcome::eventTime)
                .containsExactly(Feed.NO_TIME, Feed.NO_TIME);
        assertThat(orders.letters())
                .singleElement()
                .satisfies(
                        letter -> assertThat(letter.failure().cause()).hasMessage("The event time 'time' is missing"));
    }

    @Test
    void aTupleWithSeveralAnchorsHasTheirOriginsTheNewestTimeAndAKeyOnlyIfTheyAgree() {
        orders.emits(Stream.of(Stream.DEFAULT, Reading.class), "key", "time");
        rig.bolt("sum").from("orders").batch(2, ofSeconds(1)).auto(call -> call.emit(0, new Item(null, "sum")));
        RigBolt leaf = rig.bolt("leaf").from("sum");
        Origin first = orders.append(0, new Reading("k", Instant.ofEpochMilli(20)));
        Origin second = orders.append(0, new Reading("k", Instant.ofEpochMilli(10)));
        orders.append(0, new Reading("k", Instant.EPOCH));
        orders.append(0, new Reading("other", Instant.EPOCH));
        rig.run();

        Tuple sum = leaf.tuples().get(0);
        assertThat(sum.origins()).containsExactly(first, second);
        assertThat(sum.eventTime()).isEqualTo(Instant.ofEpochMilli(20));
        assertThat(leaf.tuples()).extracting(Tuple::key).containsExactly("k", null);
    }

    @Test
    void annotationsAreInheritedAndALaterOneWins() {
        rig.bolt("first").from("orders").auto(call -> {
            call.emitter(0).annotated("tenant", "acme").annotated("stage", "1").emit(new Item("k", "marked"));
            call.emitter(0).emit(new Item("k", "bare"));
        });
        rig.bolt("second")
                .from("first")
                .auto(call ->
                        call.emitter(0).annotated("stage", "2").unanchored().emit(call.payload()));
        RigBolt leaf = rig.bolt("leaf").from("second");
        orders.send("k", "a");
        rig.run();

        assertThat(leaf.tuple("marked").annotations()).containsOnly(entry("tenant", "acme"), entry("stage", "2"));
        assertThat(leaf.tuple("bare").annotations()).containsOnly(entry("stage", "2"));
    }

    @Test
    void whatOneCallCarriesDoesNotReachTheNext() {
        rig.bolt("bolt").from("orders").unrecorded().auto(call -> {
            if (Item.of(call).is("traced")) {
                call.carry(new Baggage(Map.of("a", "b"), "trace"));
            }
            call.emit(0, call.payload());
        });
        RigBolt leaf = rig.bolt("leaf").from("bolt");
        IntStream.range(0, 10).forEach(i -> orders.send("k", "traced", "plain"));
        rig.run();

        assertThat(leaf.tuples())
                .hasSize(20)
                .allSatisfy(tuple -> assertThat(tuple.baggage())
                        .isEqualTo(
                                Item.of(tuple).is("traced") ? new Baggage(Map.of("a", "b"), "trace") : Baggage.NONE));
    }

    @Test
    void aTupleShowsItsEdgeAndFieldsButKeepsThemOutOfItsText() {
        rig.bolt("etl")
                .from("orders")
                .emits(Stream.ofValues("pairs", List.of("word", "count")))
                .auto(call -> call.emit(0, Values.of("secret", 7)));
        RigBolt leaf = rig.bolt("leaf").from("etl", "pairs", Grouping.INHERIT);
        orders.send("k", "a");
        rig.run();

        Tuple tuple = leaf.tuples().get(0);
        assertThat(List.of(tuple.sourceComponent(), tuple.sourceStream())).containsExactly("etl", "pairs");
        assertThat(tuple.fields()).containsExactly("word", "count");
        assertThat(tuple.values()).containsExactly("secret", 7);
        assertThat(tuple.getLong("count")).isEqualTo(7);
        assertThat(tuple.payload(Values.class)).isEqualTo(Values.of("secret", 7));
        assertThat(tuple.toString()).doesNotContain("secret");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> tuple.getString("count"))
                .withMessage("The field 'count' of stream 'pairs' of 'etl' holds a java.lang.Integer, not text");
    }

    private static void emitTwice(Emitter<Object> out) {
        out.emit(new Item("k", "first"));
        out.emit(new Item("k", "second"));
    }

    private static List<String> ids(RigBolt bolt) {
        return bolt.tuples().stream().map(Tuple::id).toList();
    }
}
