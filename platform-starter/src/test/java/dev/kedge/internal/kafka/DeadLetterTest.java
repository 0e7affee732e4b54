package dev.kedge.internal.kafka;

import static dev.kedge.internal.kafka.App.eventually;
import static dev.kedge.internal.kafka.App.steadily;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kedge.InvalidTopologyException;
import dev.kedge.NonRetryableException;
import dev.kedge.Origin;
import dev.kedge.Read;
import dev.kedge.Spout;
import dev.kedge.Tuple;
import dev.kedge.Values;
import dev.kedge.internal.engine.Failure;
import dev.kedge.internal.graph.Stream;
import dev.kedge.internal.spi.DeadLetterPublisher;
import dev.kedge.testbed.Topics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.Headers;
import org.springframework.messaging.handler.annotation.Payload;

class DeadLetterTest extends OnABroker {

    private static String header(ConsumerRecord<byte[], byte[]> letter, String name) {
        var header = letter.headers().lastHeader(name);
        return header == null ? null : new String(header.value(), UTF_8);
    }

    static class LetterListener {
        final Queue<List<Object>> letters = new ConcurrentLinkedQueue<>();

        @KafkaListener(
                topics = "${in}-dlt",
                groupId = "${kedge.name}-support",
                properties = "auto.offset.reset=earliest")
        void read(
                @Payload String value,
                @Header(KafkaHeaders.RECEIVED_KEY) String key,
                @Header(KafkaHeaders.DLT_ORIGINAL_TOPIC) String topic,
                @Header(KafkaHeaders.DLT_ORIGINAL_PARTITION) int partition,
                @Header(KafkaHeaders.DLT_ORIGINAL_OFFSET) long offset,
                @Headers Map<String, Object> headers) {
            List<Object> letter = new ArrayList<>(List.of(value, key, topic, partition, offset));
            for (String name : List.of(KafkaHeaders.DLT_EXCEPTION_MESSAGE, "kedge-component", "own")) {
                letter.add(headers.get(name) instanceof byte[] bytes ? new String(bytes, UTF_8) : headers.get(name));
            }
            letters.add(letter);
        }
    }

    @BrokerTest
    void aKafkaListenerReadsALetterFromATopicWithFewerPartitionsThanTheSource() {
        app.topics.create(app.dlt, 1);
        app.partitions(3).send(2, "good");
        ProducerRecord<byte[], byte[]> bad =
                new ProducerRecord<>(app.in, 2, "k".getBytes(UTF_8), "bad".getBytes(UTF_8));
        bad.headers().add("own", "kept".getBytes(UTF_8));
        app.topics.send(bad);

        App.Replica replica = app.start(
                Probe.rejecting("bad"::equals), Probe.TextSpout.class, Probe.ProbeBolt.class, LetterListener.class);

        eventually()
                .untilAsserted(() -> assertThat(replica.context().getBean(LetterListener.class).letters)
                        .containsExactly(List.of(
                                "bad", "k", app.in, 2, 1L, "'probe' failed; The amount is zero", "probe", "kept")));
        app.awaitNoLag();
    }

    @Spout(name = "in", topics = "${in}")
    static class NullRejectingSpout {
        @Read
        String read(@Nullable String value) {
            throw new NonRetryableException("It is " + value);
        }
    }

    @BrokerTest
    void aNullValueReachesANullableParameterAndStaysNullInItsLetter() {
        app.partitions(1).topics.send(app.in, "k", null);

        app.start(NullRejectingSpout.class, Probe.ProbeBolt.class);

        app.awaitNoLag();
        assertThat(app.topics.read(app.dlt)).singleElement().satisfies(letter -> {
            assertThat(letter.value()).isNull();
            assertThat(header(letter, KafkaHeaders.DLT_EXCEPTION_MESSAGE)).isEqualTo("'in' failed; It is null");
            assertThat(header(letter, KafkaHeaders.DLT_EXCEPTION_STACKTRACE)).contains("NullRejectingSpout.read");
        });
    }

    private void sendRandom(int... sizes) {
        for (int size : sizes) {
            byte[] value = new byte[size];
            new Random(size).nextBytes(value);
            app.topics.send(new ProducerRecord<>(app.in, value));
        }
    }

    @BrokerTest
    void theHeadersShrinkUntilARecordJustUnderTheSizeLimitFits() {
        Map<String, String> limit = Map.of("max.message.bytes", "50000");
        app.topics.create(app.in, 1, limit);
        app.topics.create(app.dlt, 1, limit);
        sendRandom(40_000, 49_300, 49_620, 49_920);

        app.start(Probe.rejecting(value -> true), Probe.BEANS);

        app.awaitNoLag();
        assertThat(app.topics.read(app.dlt))
                .extracting(letter ->
                        letter.value().length + ": " + letter.headers().toArray().length + " headers")
                .containsExactlyInAnyOrder(
                        "40000: 12 headers", "49300: 11 headers", "49620: 8 headers", "49920: 0 headers");
    }

    @BrokerTest
    void aFloodOfTinyBadRecordsTakesAFractionOfItsHeadersOnTheBrokersDisk() {
        app.partitions(1).send(0, App.numbered("{", 2000));

        app.start(PublishingTest.OrderSpout.class, PublishingTest.CheckBolt.class);

        app.awaitNoLag();
        List<ConsumerRecord<byte[], byte[]>> letters = app.topics.read(app.dlt);
        assertThat(letters).hasSize(2000).allMatch(each -> header(each, KafkaHeaders.DLT_EXCEPTION_STACKTRACE) != null);
        long bytes =
                AdminCalls.await(app.topics.admin().describeLogDirs(List.of(1)).allDescriptions())
                        .get(1)
                        .values()
                        .stream()
                        .mapToLong(directory -> directory
                                .replicaInfos()
                                .get(new TopicPartition(app.dlt, 0))
                                .size())
                        .sum();
        assertThat(bytes / letters.size()).isLessThan(400);
    }

    @BrokerTest
    void aDeadLetterTopicThatKedgeCreatesHasRoomForTheSourcesLargestRecord() {
        app.topics.create(app.in, 1, Map.of("max.message.bytes", "2000000"));
        sendRandom(1_999_900);

        app.start(Probe.rejecting(value -> true), Probe.BEANS);

        app.awaitNoLag();
        assertThat(header(app.topics.read(app.dlt).get(0), KafkaHeaders.DLT_EXCEPTION_STACKTRACE))
                .isNotNull();
    }

    @BrokerTest
    void aLetterThatCannotFitHoldsTheCommitVisiblyUntilTheLimitIsRaised() {
        app.partitions(1).topics.create(app.dlt, 1, Map.of("max.message.bytes", "20000"));
        sendRandom(30_000);

        App.Replica replica = app.start(Probe.rejecting(value -> true), Probe.BEANS);

        replica.awaitTrouble("A dead letter cannot be written to '" + app.dlt + "'");
        steadily()
                .until(() -> app.committed(0) == 0
                        && replica.partition(0).orElseThrow().holding().offset() == 0);
        AlterConfigOp raise =
                new AlterConfigOp(new ConfigEntry("max.message.bytes", "90000"), AlterConfigOp.OpType.SET);
        AdminCalls.await(app.topics
                .admin()
                .incrementalAlterConfigs(Map.of(new ConfigResource(ConfigResource.Type.TOPIC, app.dlt), List.of(raise)))
                .all());
        app.awaitNoLag();
        assertThat(app.topics.read(app.dlt)).hasSize(1);
        assertThat(replica.status().troubles()).isEmpty();
    }

    @BrokerTest
    void aTreeWithNoSourceBytesIsDeadLetteredAsJson() {
        DeadLetterPublisher office =
                app.partitions(1).start(Probe.BEANS).context().getBean(DeadLetterPublisher.class);
        Stream stream = Stream.ofValues("default", List.of("merchant", "gmv"));
        Failure failure = new Failure("mail", 0, null, 5, Failure.Reason.EXCEPTION, new IllegalStateException("No"));

        office.post(new DeadLetterPublisher.Letter("gmv", "pane-1", "France", Values.of("France", 15), stream), failure)
                .toCompletableFuture()
                .join();

        assertThat(app.topics.read(app.name + ".gmv-dlt")).singleElement().satisfies(letter -> {
            assertThat(letter.key()).asString(UTF_8).isEqualTo("France");
            assertThat(letter.value()).asString(UTF_8).isEqualTo("{\"merchant\":\"France\",\"gmv\":15}");
            assertThat(header(letter, "kedge-component") + " " + header(letter, "kedge-id"))
                    .isEqualTo("mail pane-1");
        });
    }

    @BrokerTest
    void aReplayedLetterComesBackOnceWithItsFirstIdAndOriginAndNotThroughTheSourceTopic() {
        app.partitions(1).send(0, "good", "bad");
        App.Replica first = app.start(Probe.rejecting("bad"::equals), Probe.BEANS);
        app.awaitNoLag();
        first.probe().action = value -> {};

        assertThat(first.operations().replayDeadLetters("in")).isEqualTo(1);

        first.probe().awaitValues("good", "bad", "bad");
        List<Tuple> seen = List.copyOf(first.probe().seen);
        assertThat(seen.get(2).id()).isEqualTo(seen.get(1).id());
        assertThat(seen.get(2).eventTime()).isEqualTo(seen.get(1).eventTime());
        assertThat(seen.get(2).origins()).containsExactly(new Origin("in", app.in, 0, 1));
        assertThat(first.operations().replayDeadLetters("in")).isZero();
        assertThat(app.topics.read(app.in)).hasSize(2);
        first.close();
        long commits = commitsOfTheReplayGroup();
        App.Replica second = app.start(Probe.BEANS);
        eventually().alias("its offsets are renewed").until(() -> commitsOfTheReplayGroup() > commits);
        assertThat(second.operations().replayDeadLetters("in")).isZero();
        second.awaitPartitions(2);
        steadily().until(() -> second.probe().seen.isEmpty());
    }

    /** The key of an offset's record in the broker's own topic holds the group, and then the topic. */
    private long commitsOfTheReplayGroup() {
        TopicDescription log = AdminCalls.describe(app.topics.admin(), "__consumer_offsets");
        List<TopicPartition> partitions = AdminCalls.partitionsOf(List.of(log));
        long commits = 0;
        try (Consumer<byte[], byte[]> consumer = app.topics.newConsumer()) {
            consumer.assign(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            while (partitions.stream().anyMatch(each -> consumer.position(each) < ends.get(each))) {
                for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(50))) {
                    String key = new String(record.key(), UTF_8);
                    commits += key.contains(app.group + ".replay") && key.contains(app.dlt) ? 1 : 0;
                }
            }
        }
        return commits;
    }

    @BrokerTest
    void aReplayedLetterThatFailsAgainIsANewLetterForTheNextReplay() {
        app.partitions(1).send(0, "bad");
        App.Replica replica = app.start(Probe.rejecting(value -> true), Probe.BEANS);
        app.awaitNoLag();

        for (int letters = 2; letters <= 3; letters++) {
            assertThat(replica.operations().replayDeadLetters("in")).isEqualTo(1);
            eventually().until(() -> app.topics.read(app.dlt).size(), Predicate.isEqual(letters));
        }

        assertThat(replica.probe().seen.stream().map(Tuple::id).distinct()).hasSize(1);
        assertThat(app.topics.read(app.dlt))
                .extracting(letter -> letter.headers().toArray().length)
                .containsExactly(12, 13, 13);
    }

    @BrokerTest
    void replicasThatReplayAtOnceSendEachLetterOnceAndLeaveTheLettersOfOtherGroups() {
        List<String> values = App.numbered("", 400);
        app.with("kedge.kafka.topic-partitions=3", "spring.kafka.consumer.properties.heartbeat.interval.ms=100");
        app.partitions(1)
                .topics
                .sendAll(values.stream()
                        .map(value -> Topics.record(app.in, value, value))
                        .toList());
        try (App.Replica failing = app.start(Probe.rejecting(value -> true), Probe.BEANS)) {
            app.awaitNoLag();
            assertThat(failing.probe().seen).hasSize(400);
        }
        ProducerRecord<byte[], byte[]> foreign = Topics.record(app.dlt, null, "foreign");
        foreign.headers()
                .add(KafkaHeaders.DLT_ORIGINAL_TOPIC, app.in.getBytes(UTF_8))
                .add(KafkaHeaders.DLT_ORIGINAL_CONSUMER_GROUP, "billing".getBytes(UTF_8));
        app.topics.send(foreign);
        Probe shared = new Probe();
        List<App.Replica> replicas = List.of(app.start(shared, Probe.BEANS), app.start(shared, Probe.BEANS));

        List<CompletableFuture<Long>> counts = replicas.stream()
                .map(replica -> CompletableFuture.supplyAsync(
                        () -> replica.operations().replayDeadLetters("in"), call -> new Thread(call).start()))
                .toList();

        assertThat(counts.stream().mapToLong(CompletableFuture::join).sum()).isEqualTo(400);
        eventually().until(() -> app.topics.lag(app.group, app.group + "-replay") == 0);
        shared.awaitValues(values);
    }

    @Spout(
            name = "in",
            topics = {"${in}", "${in}-dlt"})
    static class LoopingSpout extends Probe.TextSpout {}

    @Spout(name = "twin", topics = "${in}", groupId = "${kedge.name}.in")
    static class TwinSpout extends Probe.TextSpout {}

    @BrokerTest
    void aSpoutThatReadsItsOwnDeadLettersOrSharesAGroupAndTopicStopsStartUp() {
        assertThatThrownBy(() -> app.start(LoopingSpout.class, TwinSpout.class, Probe.ProbeBolt.class))
                .isInstanceOf(InvalidTopologyException.class)
                .hasMessageContaining("LoopingSpout: it reads '" + app.dlt + "', where its own dead letters")
                .hasMessageContaining("so each would get only some of the records");
    }
}
