package dev.kedge.internal.kafka.hop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyLong;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import dev.kedge.NonRetryableException;
import dev.kedge.RetryLaterException;
import dev.kedge.internal.codec.wire.FrameId;
import dev.kedge.internal.codec.wire.SplitFrame;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.kafka.producer.TopicWriter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.junit.jupiter.api.Test;

/** The writer is a stand-in, because a broker cannot be made to refuse one chosen record within a millisecond. */
class PackerTest {

    private static final byte[] KEY = HopPartitioner.keyOf("key");
    private static final String LARGE = "x".repeat(Parcel.MOST_BYTES);

    private record Write(List<String> frames, CompletableFuture<RecordMetadata> answer) {}

    private final List<Write> writes = new ArrayList<>();
    private final Queue<RuntimeException> refusals = new ArrayDeque<>();
    private final Queue<Runnable> deferred = new ArrayDeque<>();
    private final Packer packer = new Packer("hop", writer());

    private TopicWriter writer() {
        TopicWriter writer = mock(TopicWriter.class);
        when(writer.partitions()).thenReturn(3);
        when(writer.send(any())).thenAnswer(call -> write(call.getArgument(0)));
        return writer;
    }

    private CompletableFuture<RecordMetadata> write(ProducerRecord<byte[], byte[]> record) {
        if (!refusals.isEmpty()) {
            throw refusals.remove();
        }
        List<String> frames = Parcel.unpack(new ConsumerRecord<>("hop", 0, 0, record.key(), record.value())).stream()
                .map(part -> new String(part.value(), UTF_8))
                .toList();
        Write write = new Write(frames, new CompletableFuture<>());
        writes.add(write);
        return write.answer();
    }

    private CompletableFuture<?> send(String frame) {
        return send(frame, false);
    }

    private CompletableFuture<?> send(String frame, boolean retry) {
        return packer.send(tuple(retry), KEY, frame.getBytes(UTF_8), null).toCompletableFuture();
    }

    private Delivery tuple(boolean retry) {
        Delivery tuple = mock(Delivery.class);
        when(tuple.isRetry()).thenReturn(retry);
        doAnswer(call -> deferred.add(call.getArgument(1))).when(tuple).defer(anyLong(), any());
        return tuple;
    }

    private void linger() {
        deferred.remove().run();
    }

    private List<List<String>> written() {
        return writes.stream().map(Write::frames).toList();
    }

    private static Throwable failureOf(CompletableFuture<?> stage) {
        assertThat(stage).isCompletedExceptionally();
        return stage.handle((result, failure) -> failure).join();
    }

    @Test
    void tuplesAreConfirmedOnlyWhenTheirRecordIs() {
        List<CompletableFuture<?>> stages = List.of(send("a"), send("b"));
        linger();

        assertThat(written()).containsExactly(List.of("a", "b"));
        assertThat(stages).noneMatch(CompletableFuture::isDone);

        writes.get(0).answer().complete(null);
        assertThat(stages).allSatisfy(stage -> assertThat(stage).isCompleted());
    }

    @Test
    void tuplesOfBothLayoutsStayInOrderAndARetryOrALargeOneGoesAlone() {
        sendSplit("a", false);
        sendSplit("b", false);
        var unused = send("c");
        sendSplit("d", false);
        sendSplit("e", true);
        sendSplit("f", false);
        sendSplit(LARGE + "g", false);
        linger();

        assertThat(written().stream()
                        .map(frames -> frames.stream()
                                .map(frame -> frame.replaceAll("(?s).*<x*(.)>.*", "$1"))
                                .collect(Collectors.joining())))
                .containsExactly("ab", "c", "d", "e", "f", "g");
    }

    private void sendSplit(String body, boolean retry) {
        FrameId.Numbered id = new FrameId.Numbered(new FrameId.Stem("in", "in", 0, ""), 1, 2);
        packer.send(tuple(retry), KEY, new SplitFrame(0, 0, id, 2, ("<" + body + ">").getBytes(UTF_8)));
    }

    @Test
    void aLargeTupleGoesAloneAndOvertakesNothing() {
        List<CompletableFuture<?>> stages = List.of(send("a"), send("b"), send(LARGE), send("c"));
        linger();

        assertThat(written()).containsExactly(List.of("a", "b"), List.of(LARGE), List.of("c"));
        assertThat(stages).noneMatch(CompletableFuture::isDone);
    }

    @Test
    void aRecordThatIsRefusedBlamesNoneOfSeveralTuplesAndTheirRetriesAreJudgedOneByOne() {
        NonRetryableException verdict = new NonRetryableException("The record is too large");
        List<CompletableFuture<?>> stages = List.of(send("a"), send("b"));
        linger();
        writes.get(0).answer().completeExceptionally(verdict);

        assertThat(stages).extracting(PackerTest::failureOf).hasOnlyElementsOfType(RetryLaterException.class);

        CompletableFuture<?> a = send("a", true);
        CompletableFuture<?> b = send("b", true);
        linger();
        assertThat(written()).containsExactly(List.of("a", "b"), List.of("a"), List.of("b"));
        writes.get(1).answer().completeExceptionally(verdict);
        writes.get(2).answer().complete(null);

        assertThat(failureOf(a)).isSameAs(verdict);
        assertThat(b).isCompleted();
    }

    @Test
    void nothingOvertakesAParcelThatIsRefusedAtOnce() {
        CompletableFuture<?> first = send("a");
        refusals.add(new RetryLaterException("The topic is missing"));

        assertThatExceptionOfType(RetryLaterException.class).isThrownBy(() -> send(LARGE));
        assertThatExceptionOfType(RetryLaterException.class).isThrownBy(() -> send("b"));
        linger();

        assertThat(failureOf(first)).hasMessage("The topic is missing");
        assertThat(writes).isEmpty();
        assertThat(send("a", true)).isNotDone();
        assertThat(written()).containsExactly(List.of("a"));
    }
}
