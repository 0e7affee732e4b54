package dev.kedge.internal.kafka;

import static dev.kedge.internal.kafka.App.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.tuple;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Letter;
import dev.kedge.Origin;
import dev.kedge.Read;
import dev.kedge.Spout;
import dev.kedge.Tuple;
import dev.kedge.internal.kafka.App.Replica;
import dev.kedge.internal.spi.Reruns;
import dev.kedge.internal.spi.WaitingLetters;
import dev.kedge.testbed.Topics;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Primary;

/** A letter waits until it is replayed or discarded, and not a moment longer, whichever replica is asked. */
class WaitingLettersTest extends OnABroker {

    private final String replayGroup = app.group + ".replay";
    private final String replayTopic = app.group + "-replay";
    private final String workLog = app.name + ".letters-worked";
    private final TopicPartition first = new TopicPartition(app.dlt, 0);
    private final long then = Instant.now().minusSeconds(600).toEpochMilli();
    private int written;

    /** One millisecond later than the one before. */
    private ProducerRecord<byte[], byte[]> letter(String group, int partition, String value) {
        ProducerRecord<byte[], byte[]> letter =
                new ProducerRecord<>(app.dlt, partition, then + written, null, value.getBytes(UTF_8));
        letter.headers()
                .add("kafka_dlt-original-topic", app.in.getBytes(UTF_8))
                .add("kafka_dlt-original-partition", new byte[4])
                .add(
                        "kafka_dlt-original-offset",
                        ByteBuffer.allocate(8).putLong(written++).array())
                .add(
                        "kafka_dlt-original-timestamp",
                        ByteBuffer.allocate(8).putLong(then).array())
                .add("kafka_dlt-original-consumer-group", group.getBytes(UTF_8));
        return letter;
    }

    /** They go to the partitions by turns. Those that start with "other" are another application's. */
    private Replica startWith(int partitions, List<String> values, Class<?>... more) {
        app.partitions(1).topics.create(app.dlt, partitions);
        app.topics.sendAll(values.stream()
                .map(value -> letter(value.startsWith("other") ? "billing" : app.group, written % partitions, value))
                .toList());
        return app.start(Stream.concat(Stream.of(Probe.BEANS), Stream.of(more)).toArray(Class<?>[]::new));
    }

    private Replica startWith(String... values) {
        return startWith(1, List.of(values));
    }

    private static List<Letter> letters(Replica replica, String spout) {
        try (Stream<Letter> letters = replica.operations().deadLetters(spout)) {
            return letters.toList();
        }
    }

    private static List<Object> waiting(Replica replica) {
        return letters(replica, "in").stream().map(Letter::value).toList();
    }

    private static Predicate<Letter> among(String... values) {
        return letter -> List.of(values).contains(String.valueOf(letter.value()));
    }

    private static void awaitCount(Replica replica, String spout, long count) {
        eventually()
                .untilAsserted(() -> assertThat(
                                replica.context().getBean(WaitingLetters.class).counts())
                        .containsEntry(spout, count));
    }

    private OffsetAndMetadata commit() {
        return AdminCalls.await(
                        app.topics.admin().listConsumerGroupOffsets(replayGroup).partitionsToOffsetAndMetadata())
                .get(first);
    }

    /** The broker refuses while a renewal is in the group. */
    private void setCommit(long offset, String metadata) {
        eventually()
                .ignoreExceptions()
                .untilAsserted(() -> AdminCalls.await(app.topics
                        .admin()
                        .alterConsumerGroupOffsets(replayGroup, Map.of(first, new OffsetAndMetadata(offset, metadata)))
                        .all()));
    }

    private void forgetGroup() {
        eventually()
                .ignoreExceptions()
                .untilAsserted(() -> AdminCalls.await(app.topics
                        .admin()
                        .deleteConsumerGroups(List.of(replayGroup))
                        .all()));
    }

    private void deleteBefore(String topic, long offset) {
        AdminCalls.await(app.topics
                .admin()
                .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(offset)))
                .all());
    }

    record Order(String id, long amount) {}

    @Spout(name = "in", topics = "${in}")
    static class Orders {
        @Read
        Order read(ConsumerRecord<Long, Order> record) {
            return record.value();
        }
    }

    @Bolt("charge")
    record Charge(Probe probe) {
        @Input(from = "in")
        void charge(Order order, Tuple tuple) {
            probe.seen.add(tuple);
            probe.action.accept(order.id());
        }
    }

    @BrokerTest
    void aLetterHasItsRecordAsTheSpoutDecodesItAndItsError() {
        app.partitions(1).topics.send(app.in, "17", "{\"id\":\"a\",\"amount\":5}");
        Replica replica = app.start(Probe.rejecting(id -> true), Orders.class, Charge.class);
        app.awaitNoLag();
        app.topics.send(app.in, "18", "not JSON");
        app.awaitNoLag();

        List<Letter> letters = letters(replica, "in");

        assertThat(letters)
                .extracting(Letter::id, Letter::origin, Letter::key, Letter::value, Letter::component)
                .containsExactly(
                        tuple(first + "@0", new Origin("in", app.in, 0, 0), 17L, new Order("a", 5), "charge"),
                        tuple(first + "@1", new Origin("in", app.in, 0, 1), 18L, "not JSON", "in"));
        Letter refused = letters.get(0);
        assertThat(refused.error()).isEqualTo("dev.kedge.NonRetryableException: The amount is zero");
        assertThat(refused.stackTrace()).contains("Charge.charge");
        assertThat(refused.time()).isBetween(Instant.now().minus(Duration.ofMinutes(5)), Instant.now());
        assertThat(replica.probe().seen.element().id()).startsWith(refused.recordId());

        assertThat(replica.operations().replayDeadLetters("in", refused::equals))
                .isOne();
        eventually().until(() -> app.topics.read(app.dlt).size() == 3);
        assertThat(letters(replica, "in"))
                .extracting(Letter::id, Letter::recordId)
                .containsExactly(
                        tuple(first + "@1", letters.get(1).recordId()), tuple(first + "@2", refused.recordId()));
    }

    @BrokerTest
    void whatOneReplicaChoseIsGoneForAllAndWhatItPassedOverStillWaits() {
        Replica one = startWith(2, List.of("a", "other 1", "b", "c", "other 2", "d", "e"));
        awaitCount(one, "in", 5);
        assertThat(waiting(one)).containsExactly("a", "b", "c", "d", "e");

        assertThat(one.operations().replayDeadLetters("in", among("b", "d", "other 1")))
                .isEqualTo(2);
        assertThat(one.operations().discardDeadLetters("in", among("b", "e"))).isOne();
        awaitCount(one, "in", 2);
        one.close();

        Replica next = app.start(Probe.BEANS);
        awaitCount(next, "in", 2);
        assertThat(waiting(next)).containsExactly("a", "c");
        assertThat(next.operations().replayDeadLetters("in", among("b", "d", "e")))
                .isZero();
        assertThat(next.operations().replayDeadLetters("in")).isEqualTo(2);

        assertThat(app.topics.readValues(replayTopic)).containsExactlyInAnyOrder("a", "b", "c", "d");
        assertThat(waiting(next)).isEmpty();
        awaitCount(next, "in", 0);
        assertThat(commit().metadata()).as("for any release to go on from").isEmpty();
    }

    @BrokerTest
    void aReplayOfAllLettersNeedsNoTopicOfItsChoicesAndLeavesAnOffsetInEveryPartition() {
        Replica replica = startWith(3, List.of("a", "b"));

        assertThat(replica.operations().replayDeadLetters("in")).isEqualTo(2);

        assertThat(app.topics.names()).doesNotContain(workLog);
        assertThat(app.topics.committed(replayGroup, app.dlt)).isEqualTo(Map.of(0, 1L, 1, 1L, 2, 0L));
    }

    @BrokerTest
    void scatteredChoicesAmongThousandsKeepTheCommitSmall() {
        Replica replica = startWith(1, App.numbered("", 9_000));
        Predicate<Letter> odd = letter -> Integer.parseInt((String) letter.value()) % 2 == 1;
        Predicate<Letter> middle = letter -> letter.origin().offset() / 3_000 == 1;

        assertThat(replica.operations().discardDeadLetters("in", odd)).isEqualTo(4_500);
        assertThat(replica.operations().discardDeadLetters("in", middle)).isEqualTo(1_500);

        assertThat(commit().metadata()).hasSizeLessThan(100);
        List<String> left = IntStream.range(0, 9_000)
                .filter(i -> i % 2 == 0 && i / 3_000 != 1)
                .mapToObj(String::valueOf)
                .toList();
        assertThat(waiting(replica)).isEqualTo(left);
        assertThat(replica.operations().replayDeadLetters("in")).isEqualTo(3_000);
        assertThat(app.topics.readValues(replayTopic)).isEqualTo(left);
    }

    @BrokerTest
    void theLettersThatACallerHadSentWhenItCrashedNoLongerWait() {
        Replica replica = startWith("a", "b", "c", "d");
        replica.operations().discardDeadLetters("in", among("d"));
        String before = commit().metadata();
        replica.operations().replayDeadLetters("in", among("b"));
        String call = WithHops.header(app.topics.read(replayTopic).get(0), "kedge-replay")
                .split(" ", 2)[0];

        setCommit(0, before.substring(0, before.lastIndexOf('-')) + call);

        assertThat(waiting(replica)).containsExactly("a", "c");
        awaitCount(replica, "in", 2);
        assertThat(replica.operations().replayDeadLetters("in", among("b", "c")))
                .isOne();
        deleteBefore(replayTopic, 2);
        assertThat(waiting(replica)).containsExactly("a");
    }

    @BrokerTest
    void aChoiceThatFailsHalfwayRepeatsNoLetterAndLosesNone() {
        String large = WithHops.noise(200_000);
        Replica able = startWith("left", "a", large, "b");
        Replica limited = app.with("spring.kafka.producer.properties.max.request.size=100000")
                .start(Probe.BEANS);

        assertThatIllegalStateException()
                .isThrownBy(() -> limited.operations()
                        .replayDeadLetters("in", among("left").negate()))
                .withMessageContaining("after 2 dead letters");

        assertThat(waiting(able)).containsExactly("left", large);
        assertThat(able.operations().replayDeadLetters("in")).isEqualTo(2);
        assertThat(app.topics.readValues(replayTopic)).hasSize(4).doesNotHaveDuplicates();
    }

    @BrokerTest
    void choicesOutlastAGroupThatTheBrokerHasForgottenAndTheCopiesThatItHasDeleted() {
        Replica replica = startWith("a", "b", "c", "d", "e");
        replica.operations().discardDeadLetters("in", among("a", "c"));
        replica.operations().replayDeadLetters("in", among("d"));
        forgetGroup();
        deleteBefore(replayTopic, 1);

        assertThat(waiting(replica)).containsExactly("b", "e");
        assertThat(replica.operations().discardDeadLetters("in", letter -> true))
                .isEqualTo(2);
        forgetGroup();

        assertThat(replica.operations().replayDeadLetters("in")).isZero();
    }

    @BrokerTest
    void withoutTheRecordOfChoicesNothingIsSentUntilTheGroupIsReset() {
        Replica replica = startWith("a", "b", "c");
        replica.operations().discardDeadLetters("in", among("b"));
        deleteBefore(workLog, 1);

        assertThatIllegalStateException()
                .isThrownBy(() -> replica.operations().replayDeadLetters("in"))
                .withMessageContaining("'" + workLog + "' no longer says");

        setCommit(1, "");
        assertThat(waiting(replica)).containsExactly("b", "c");
    }

    @BrokerTest
    void nothingIsSentByChoiceWhileTheChoiceCannotBeRecorded() {
        app.topics.create(workLog, 1, Map.of("max.message.bytes", "1"));
        Replica replica = startWith("a", "b");

        assertThatIllegalStateException()
                .isThrownBy(() -> replica.operations().replayDeadLetters("in", among("b")))
                .withMessageContaining("after 0 dead letters")
                .withMessageContaining(workLog);

        assertThat(waiting(replica)).containsExactly("a", "b");
    }

    @BrokerTest
    void onlyLettersThatStillWaitedAreReportedAsDeleted() {
        Replica replica = startWith("a", "b", "c", "d");
        replica.operations().discardDeadLetters("in", among("b"));
        awaitCount(replica, "in", 3);
        deleteBefore(app.dlt, 3);

        assertThat(replica.operations().replayDeadLetters("in", letter -> false))
                .isZero();

        awaitCount(replica, "in", 1);
        assertThat(replica.status().troubles()).anyMatch(each -> each.contains("had deleted 2 letters"));
    }

    @Primary
    static class Picky implements Reruns {
        final List<String> prepared = new ArrayList<>();

        @Override
        public Consumer<Letter> prepare(String spout, List<String> bolts) {
            return letter -> {
                if ("c".equals(letter.value())) {
                    throw new IllegalStateException("Its emits have been applied");
                }
                prepared.add(spout + bolts + letter.value());
            };
        }
    }

    @BrokerTest
    void aLetterThatCannotBeRunAgainStopsTheReplayAndGoesOnWaiting() {
        Replica replica = startWith(1, List.of("a", "b", "c", "d"), Picky.class);

        assertThatIllegalStateException()
                .isThrownBy(() -> replica.operations().replayDeadLetters("in", among("b", "c", "d"), "charge"))
                .withMessage("The replay of 'in' stopped after 1 dead letters: Its emits have been applied");

        assertThat(replica.context().getBean(Picky.class).prepared).containsExactly("in[charge]b");
        assertThat(app.topics.readValues(replayTopic)).containsExactly("b");
        assertThat(waiting(replica)).containsExactly("a", "c", "d");
    }

    @BrokerTest
    void pagesLookAtNoMoreThanTheyMayAndTogetherHoldEachMatchOnce() {
        List<String> values = IntStream.range(0, 60)
                .mapToObj(i -> (i >= 10 && i < 40 ? "other " : "own ") + i)
                .toList();
        WaitingLetters letters = startWith(3, values).context().getBean(WaitingLetters.class);
        Predicate<Letter> even = letter -> letter.origin().offset() % 2 == 0;

        List<List<Long>> pages = new ArrayList<>();
        String cursor = null;
        do {
            WaitingLetters.Page page = letters.page("in", cursor, even, 7, 20);
            pages.add(
                    page.letters().stream().map(each -> each.origin().offset()).toList());
            cursor = page.next();
        } while (cursor != null);

        assertThat(pages)
                .containsExactly(
                        List.of(0L, 2L, 4L, 6L, 8L),
                        List.of(),
                        List.of(40L, 42L, 44L, 46L, 48L, 50L, 52L),
                        List.of(54L, 56L, 58L));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> letters.page("in", "7.0.0", even, 1, 1))
                .withMessageContaining("cursor");
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    @Tag("slow")
    void twoReplicasThatChooseAtOnceEachSeeEveryPartitionAndShareNoLetter(String protocol) {
        app.with("spring.kafka.consumer.properties.group.protocol=" + protocol);
        List<Replica> replicas = List.of(startWith(4, App.numbered("", 6_000)), app.start(Probe.BEANS));

        List<CompletableFuture<Long>> calls = IntStream.range(0, 2)
                .mapToObj(i -> CompletableFuture.supplyAsync(
                        () -> {
                            return replicas.get(i).operations().replayDeadLetters("in", letter -> {
                                // Slow enough for the second caller to join while the first is at work.
                                LockSupport.parkNanos(1_000_000);
                                return letter.origin().offset() % (i == 0 ? 3 : 5) == 0;
                            });
                        },
                        call -> new Thread(call).start()))
                .toList();

        assertThat(calls.stream().mapToLong(CompletableFuture::join).sum()).isEqualTo(2_800);
        assertThat(app.topics.readValues(replayTopic)).hasSize(2_800).doesNotHaveDuplicates();
        assertThat(waiting(replicas.get(0))).hasSize(3_200);
    }

    private static String event(String text) {
        return "{\"key\":\"k\",\"text\":\"%s\",\"time\":\"2020-01-01T00:00:00Z\"}".formatted(text);
    }

    @BrokerTest
    void aHopsLettersAreItsTuplesAndAreChosenLikeAnyOthers() {
        String topic = app.topics.create(app.name + ".far-dlt", 1);
        ProducerRecord<byte[], byte[]> ofAPane = Topics.record(topic, "k", "{}");
        ofAPane.headers().add("kedge-id", "far@7".getBytes(UTF_8));
        app.topics.send(ofAPane);
        app.with("kedge.distributed=true", "kedge.hops.partitions=1").partitions(1);
        app.send(0, event("a"), event("b"), event("c"));
        Replica replica =
                app.start(Probe.rejecting(text -> true), HopTest.Events.class, HopTest.Near.class, HopTest.Far.class);
        eventually().until(() -> app.topics.read(topic).size() == 4);
        app.topics.send(app.name + ".__hop.far", "k", "not a frame");
        eventually().until(() -> app.topics.read(topic).size() == 5);
        replica.probe().action = text -> {};
        awaitCount(replica, "__hop.far", 4);

        List<Letter> letters = letters(replica, "__hop.far");
        assertThat(letters)
                .filteredOn(letter -> "b".equals(letter.key()))
                .extracting(Letter::value, Letter::origin, Letter::component, Letter::recordId)
                .containsExactly(tuple(
                        new HopTest.Event("k", "b", Instant.parse("2020-01-01T00:00:00Z")),
                        new Origin("in", app.in, 0, 1),
                        "far",
                        replica.probe().seen.stream()
                                .filter(each -> each.getString("text").equals("b"))
                                .findFirst()
                                .orElseThrow()
                                .id()));
        assertThat(letters.get(3).value()).isEqualTo("not a frame");

        Letter last = letters.get(2);
        assertThat(replica.operations().replayDeadLetters("__hop.far", last::equals))
                .isOne();
        assertThat(replica.operations().discardDeadLetters("__hop.far", letters.get(1)::equals))
                .isOne();
        assertThat(replica.operations().replayDeadLetters("__hop.far")).isOne();

        replica.awaitTrouble("whose bytes are damaged");
        eventually().until(() -> replica.probe().seen.size() == 5);
        assertThat(replica.probe().seen.stream().skip(3).map(each -> (Object) each.getString("text")))
                .containsExactlyInAnyOrder(last.key(), letters.get(0).key());
        awaitCount(replica, "__hop.far", 0);
    }
}
