package dev.kedge.internal.kafka;

import static dev.kedge.internal.kafka.App.eventually;
import static dev.kedge.internal.kafka.App.steadily;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.kedge.Bolt;
import dev.kedge.Emitter;
import dev.kedge.Grouping;
import dev.kedge.Input;
import dev.kedge.NonRetryableException;
import dev.kedge.Origin;
import dev.kedge.Output;
import dev.kedge.Read;
import dev.kedge.RetryLaterException;
import dev.kedge.Spout;
import dev.kedge.Tuple;
import dev.kedge.Values;
import dev.kedge.autoconfigure.KryoCustomizer;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.kafka.App.Replica;
import dev.kedge.internal.spi.TraceHeaders;
import dev.kedge.testbed.KafkaBroker;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;

/** What a tuple is, and what becomes of it, on the far side of a hop. */
class HopTest extends WithHops {

    record Event(String key, String text, Instant time) {}

    @Spout(name = "in", topics = "${in}", eventTime = "time")
    static class Events {
        @Read
        Event read(Event event) {
            return event;
        }
    }

    @Bolt(name = "near", parallelism = 3)
    static class Near {
        @Input(from = "in", groupBy = "key", local = true)
        void take(Event event, Tuple tuple, @Output("events") Emitter<Event> out) {
            out.annotated("sender", String.valueOf(tuple.targetTask())).emit(event);
        }
    }

    @Bolt(name = "far", parallelism = 2)
    record Far(Probe probe) {
        @Input(from = "near", stream = "events", groupBy = "text")
        void take(Event event, Tuple tuple) {
            probe.seen.add(tuple);
            probe.action.accept(event.text());
        }
    }

    private static final Class<?>[] BEANS = {Events.class, Near.class, Far.class};

    private static String event(String key, String text) {
        return "{\"key\":\"%s\",\"text\":\"%s\",\"time\":\"2020-01-01T00:00:00Z\"}".formatted(key, text);
    }

    private static List<String> texts(Probe probe) {
        return probe.seen.stream().map(tuple -> tuple.getString("text")).toList();
    }

    private static List<Object> describe(Tuple tuple) {
        return List.of(
                tuple.id(),
                tuple.sourceComponent(),
                tuple.sourceStream(),
                tuple.sourceTask(),
                tuple.targetTask(),
                tuple.key(),
                tuple.eventTime(),
                tuple.origins(),
                tuple.annotations(),
                tuple.values(),
                tuple.attempt());
    }

    @Test
    void aTupleIsTheSameAsIfNothingHadCrossed() {
        app.partitions(1)
                .send(
                        0,
                        IntStream.range(0, 12)
                                .mapToObj(i -> event("k" + i, "t" + i))
                                .toList());
        Probe crossed = app.start(BEANS).probe();
        Probe stayed = app.with("kedge.distributed=false", "kedge.name=" + app.name + ".single")
                .start(BEANS)
                .probe();

        eventually().until(() -> crossed.seen.size() == 12 && stayed.seen.size() == 12);

        assertThat(crossed.seen).extracting(Tuple::sourceTask).contains(0, 1, 2);
        assertThat(crossed.seen.stream().map(HopTest::describe))
                .containsExactlyInAnyOrderElementsOf(
                        stayed.seen.stream().map(HopTest::describe).toList());
        assertThat(written("far")).isBetween(1L, 12L);
        assertThat(app.topics.names()).doesNotContain(hop("near"));
    }

    @Test
    void tuplesShareRecordsAndEachKeyStaysInOrder() {
        List<String> keys = IntStream.range(0, 3000).mapToObj(i -> "k" + i).toList();
        Replica replica = startWithItsHopKnown();

        // Only the order within one task of 'near' is defined, so the far side's order is checked per sender.
        app.send(
                0,
                keys.stream().map(key -> event(key, "t" + key.hashCode() % 7)).toList());

        eventually().until(() -> replica.probe().seen.size() == keys.size());
        assertThat(written("far")).isLessThan(keys.size() / 2);
        assertThat(replica.probe().seen)
                .extracting(tuple -> tuple.getString("key"))
                .hasSameElementsAs(keys);
        assertThat(replica.probe().seen.stream()
                        .collect(groupingBy(
                                tuple -> List.of(tuple.sourceTask(), tuple.key()),
                                mapping(tuple -> tuple.origins().get(0).offset(), toList())))
                        .values())
                .allSatisfy(offsets -> assertThat(offsets).isSorted());
    }

    @Test
    void aSharedRecordIsCommittedOnlyWhenAllItsTuplesAreDoneAndGivingUpTakesOnlyTheOldest() {
        Replica replica = startWithItsHopKnown();
        replica.probe().action = text -> {
            if (text.equals("stuck")) {
                throw new RetryLaterException("The database is down");
            }
        };
        replica.operations().pause("in");
        app.send(0, Collections.nCopies(500, event("k", "stuck")));
        replica.operations().resume("in");
        app.awaitNoLag();
        ConsumerRecord<byte[], byte[]> shared = app.topics.read(hop("far")).stream()
                .filter(HopTest::isCompact)
                .findFirst()
                .orElseThrow();
        Origin origin = new Origin("__hop.far", hop("far"), shared.partition(), shared.offset());

        eventually().ignoreExceptions().untilAsserted(() -> replica.operations().giveUp(origin));

        awaitLetters("far", 1);
        assertThat(app.topics.lag(hop("far"), hop("far")))
                .isGreaterThanOrEqualTo(app.topics.endOffsets(hop("far")).get(shared.partition()) - shared.offset());
        replica.probe().action = text -> {};
        awaitDrained("far");
        awaitLetters("far", 1);
        assertThat(replica.probe().seen.stream().map(Tuple::id).distinct().count())
                .isBetween(499L, 500L);
    }

    private static boolean isCompact(ConsumerRecord<byte[], byte[]> record) {
        return record.value()[0] == 'K' && record.value()[1] == 2;
    }

    @Bolt("relay")
    static class Relay {
        @Input(from = "near", stream = "events", groupBy = "key")
        List<Event> take(Event event) {
            return List.of(event, event);
        }
    }

    @Bolt("last")
    record Last(Probe probe) {
        @Input(from = "relay", groupBy = "text")
        void take(Event event, Tuple tuple) {
            probe.seen.add(tuple);
        }
    }

    @Test
    void aTupleIsTheSameAfterTwoHopsInCompactParcels() {
        Class<?>[] beans = {Events.class, Near.class, Relay.class, Last.class};
        Probe crossed = app.partitions(1).start(beans).probe();
        app.send(0, event("first", "first"));
        eventually().until(() -> crossed.seen.size() == 2);

        app.send(
                0,
                IntStream.range(0, 500)
                        .mapToObj(i -> event("k" + i, "t" + i % 5))
                        .toList());
        Probe stayed = app.with("kedge.distributed=false", "kedge.name=" + app.name + ".single")
                .start(beans)
                .probe();

        eventually().until(() -> crossed.seen.size() == 1002 && stayed.seen.size() == 1002);
        assertThat(crossed.seen.stream().map(HopTest::describe).collect(Collectors.toSet()))
                .hasSize(1002)
                .isEqualTo(stayed.seen.stream().map(HopTest::describe).collect(Collectors.toSet()));
        assertThat(app.topics.read(hop("relay"))).anyMatch(HopTest::isCompact);
        assertThat(app.topics.read(hop("last"))).anyMatch(HopTest::isCompact);
    }

    @Test
    void aTupleOfACompactParcelIsDeadLetteredAloneAndReplayedWithItsId() {
        Replica replica = startWithItsHopKnown();
        replica.probe().action = Probe.rejecting("bad"::equals).action;
        app.send(
                0,
                IntStream.range(0, 500)
                        .mapToObj(i -> event("k", i % 100 == 50 ? "bad" : "t" + i))
                        .toList());

        List<ConsumerRecord<byte[], byte[]>> letters = awaitLetters("far", 5);
        awaitDrained("far");
        replica.probe().action = text -> {};
        replica.probe().seen.clear();

        assertThat(app.topics.read(hop("far"))).anyMatch(HopTest::isCompact);
        assertThat(letters)
                .allSatisfy(letter -> assertThat(
                                letter.headers().lastHeader("kedge-hop-frame").value())
                        .startsWith('K', 1));
        assertThat(replica.operations().replayDeadLetters("__hop.far")).isEqualTo(5);
        eventually().until(() -> replica.probe().seen.size() == 5);
        assertThat(replica.probe().seen)
                .extracting(Tuple::id)
                .containsExactlyInAnyOrderElementsOf(letters.stream()
                        .map(letter -> header(letter, "kedge-id"))
                        .toList());
    }

    @Test
    void whileAnEarlierReleaseReadsTheHopParcelsAreInItsLayout() {
        app.topics.create(hop("far"), 6);
        Map<String, Object> config = Map.of(
                "bootstrap.servers",
                KafkaBroker.shared().bootstrapServers(),
                "group.id",
                hop("far"),
                "client.id",
                app.name + "-kedge-__hop.far-0",
                "enable.auto.commit",
                false);
        try (Consumer<byte[], byte[]> earlier =
                new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            earlier.subscribe(List.of(hop("far")));
            eventually()
                    .pollInSameThread()
                    .until(() -> earlier.poll(Duration.ofMillis(50)).isEmpty()
                            && !earlier.assignment().isEmpty());
            app.partitions(1).start(BEANS);
        }

        eventually().until(() -> {
            app.send(0, Collections.nCopies(200, event("k", "t")));
            return app.topics.read(hop("far")).stream().anyMatch(record -> record.value()[0] == 'P');
        });

        assertThat(app.topics.read(hop("far"))).noneMatch(HopTest::isCompact);
    }

    /** Tuples go one to a record until the sender has learned the hop's partitions. */
    private Replica startWithItsHopKnown() {
        Replica replica = app.partitions(1).start(BEANS);
        awaitOwners("far", replica);
        // Tuples go alone until the writer has found the topic, which may be later than its readers do.
        app.send(0, List.of(event("first", "first")));
        eventually().until(() -> replica.probe().seen.size() == 1);
        replica.probe().seen.clear();
        return replica;
    }

    @Test
    void theTraceCrosses() {
        ProducerRecord<byte[], byte[]> record =
                new ProducerRecord<>(app.in, event("k", "t").getBytes(UTF_8));
        record.headers().add("traceparent", "00-1-2-01".getBytes(UTF_8));
        app.partitions(1).topics.send(record);
        Probe probe = app.start(BEANS).probe();

        eventually().until(() -> probe.seen.size() == 1);

        TraceHeaders trace =
                (TraceHeaders) ((Delivery) probe.seen.element()).baggage().trace();
        assertThat(trace.traceHeaders()).isEqualTo(Map.of("traceparent", "00-1-2-01"));
    }

    @Test
    void aTupleWithNoEventTimeCrossesAndFailsOnlyWhereOneIsAsked() {
        app.partitions(1).send(0, "{\"key\":\"k\",\"text\":\"t\"}");
        Probe probe = app.start(BEANS).probe();

        eventually().until(() -> probe.seen.size() == 1);
        awaitDrained("far");

        assertThatExceptionOfType(NonRetryableException.class).isThrownBy(probe.seen.element()::eventTime);
    }

    @Test
    void aDeadLetterIsJsonAndItsReplayKeepsTheTuplesId() {
        app.partitions(1).send(0, event("k", "bad"), event("k", "good"));
        Replica replica = app.start(Probe.rejecting("bad"::equals), BEANS);

        ConsumerRecord<byte[], byte[]> letter = awaitLetters("far", 1).get(0);
        awaitDrained("far");
        assertThat(letter.key()).asString(UTF_8).isEqualTo("bad");
        assertThat(letter.value()).asString(UTF_8).isEqualTo(event("k", "bad"));
        assertThat(header(letter, "kedge-component")).isEqualTo("far");

        replica.probe().action = text -> {};
        assertThat(replica.operations().replayDeadLetters("__hop.far")).isEqualTo(1);
        assertThat(replica.operations().replayDeadLetters("__hop.far")).isZero();
        eventually().until(() -> replica.probe().seen.size() == 3);
        assertThat(replica.probe().seen)
                .filteredOn(tuple -> tuple.getString("text").equals("bad"))
                .extracting(Tuple::id)
                .containsExactly(header(letter, "kedge-id"), header(letter, "kedge-id"));
    }

    @Test
    void aLetterWithNoRoomForItsJsonIsTheFrameAloneAndCanBeReplayed() {
        app.partitions(1).send(0, event(noise(900_000), "bad"));
        Replica replica = app.start(Probe.rejecting("bad"::equals), BEANS);

        assertThat(awaitLetters("far", 1).get(0).value()).startsWith('K', 1);

        replica.probe().action = text -> {};
        assertThat(replica.operations().replayDeadLetters("__hop.far")).isEqualTo(1);
        eventually().until(() -> replica.probe().seen.size() == 2);
    }

    @Test
    void damagedBytesInAHopAreDeadLetteredAsTheyAreAndTheRestGoesOn() {
        app.partitions(1).with("kedge.hops.partitions=1");
        Replica replica = app.start(BEANS);
        awaitOwners("far", replica);

        app.topics.send(hop("far"), "k", "not a frame");
        app.send(0, event("k", "good"));

        ConsumerRecord<byte[], byte[]> letter = awaitLetters("far", 1).get(0);
        assertThat(letter.value()).asString(UTF_8).isEqualTo("not a frame");
        assertThat(header(letter, "kafka_dlt-exception-message")).contains("checksum");
        eventually().until(() -> texts(replica.probe()).equals(List.of("good")));
        awaitDrained("far");
    }

    @Test
    void aStuckTupleHoldsItsKeyButNotTheSourceAndCanBeGivenUpByItsFirstRecord() {
        app.partitions(1).send(0, event("k", "stuck"));
        Probe probe = new Probe();
        probe.action = text -> {
            throw new RetryLaterException("The database is down");
        };
        Replica replica = app.start(probe, BEANS);

        eventually().until(() -> probe.seen.size() > 1 && app.committed(0) == 1);
        assertThat(app.topics.lag(hop("far"), hop("far"))).isEqualTo(1);
        replica.operations().giveUp(new Origin("in", app.in, 0, 0));

        awaitLetters("far", 1);
        awaitDrained("far");
    }

    @Test
    void aPausedHopShowsItsLagKeepsItsBacklogAndIsTrimmedOnceFinished() {
        app.partitions(1).with("kedge.hops.partitions=1", "kedge.commit-interval=10ms");
        Replica replica = app.start(BEANS);
        replica.operations().pause("__hop.far");
        app.send(0, event("k", "a"));
        app.awaitNoLag();
        app.send(0, event("k", "a"));

        eventually()
                .until(() -> replica.status().partitions().stream()
                        .anyMatch(partition -> partition.spout().equals("__hop.far") && partition.lag() == 2));
        steadily().until(() -> startOf("far") == 0 && replica.probe().seen.isEmpty());

        replica.operations().resume("__hop.far");
        eventually().until(() -> startOf("far") == 2);
        assertThat(texts(replica.probe())).containsExactly("a", "a");
    }

    private long startOf(String bolt) {
        TopicPartition first = new TopicPartition(hop(bolt), 0);
        return AdminCalls.offsets(app.topics.admin(), List.of(first), OffsetSpec.earliest())
                .get(first);
    }

    record CardPayment(String text) {}

    @Bolt("wrap")
    static class Wrap {
        @Input(from = "in", groupBy = "key", local = true)
        @Output(fields = "wrapped")
        Values take(Event event) {
            return Values.of(new CardPayment(event.text()));
        }
    }

    @Bolt(name = "one", parallelism = 2)
    record One(Probe probe) {
        @Input(from = "wrap", grouping = Grouping.GLOBAL)
        void take(Tuple tuple) {
            probe.seen.add(tuple);
        }
    }

    static class Registrations {
        @Bean
        KryoCustomizer payments() {
            return kryo -> kryo.register(CardPayment.class);
        }
    }

    @Test
    void aGlobalEdgeReachesOneTaskWithTheKeyItHadAndTheTypesThatACustomizerAdds() {
        app.partitions(1).send(0, event("a", "1"), event("b", "2"), event("c", "3"));
        Probe probe = app.start(Events.class, Wrap.class, One.class, Registrations.class)
                .probe();

        eventually().until(() -> probe.seen.size() == 3);

        assertThat(probe.seen).extracting(Tuple::key).containsExactly("a", "b", "c");
        assertThat(probe.seen).extracting(Tuple::targetTask).containsOnly(0);
        assertThat(probe.seen.element().get("wrapped")).isEqualTo(new CardPayment("1"));
        assertThat(app.topics.endOffsets(hop("one")).get(0)).isPositive().isEqualTo(written("one"));
    }

    @Test
    void aClassThatNobodyRegisteredDeadLettersItsSourceRecord() {
        app.partitions(1).send(0, event("a", "1"));
        app.start(Events.class, Wrap.class, One.class);

        app.awaitNoLag();

        assertThat(header(app.topics.read(app.dlt).get(0), "kafka_dlt-exception-message"))
                .contains("at 'wrapped'", "CardPayment", "KryoCustomizer");
    }
}
