package dev.kedge.test;

import dev.kedge.Letter;
import dev.kedge.Origin;
import dev.kedge.internal.assembly.Feature;
import dev.kedge.internal.assembly.ForwardingTaskFactory;
import dev.kedge.internal.assembly.KafkaFeature;
import dev.kedge.internal.assembly.OutboxTargets;
import dev.kedge.internal.assembly.PublishedKeys;
import dev.kedge.internal.assembly.RunContext;
import dev.kedge.internal.assembly.TopologyDefinition;
import dev.kedge.internal.binding.Declaration;
import dev.kedge.internal.binding.KafkaInput;
import dev.kedge.internal.binding.Publication;
import dev.kedge.internal.engine.BranchReplay;
import dev.kedge.internal.engine.Call;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.engine.Failure;
import dev.kedge.internal.engine.Handler;
import dev.kedge.internal.engine.Observer;
import dev.kedge.internal.engine.Sink;
import dev.kedge.internal.engine.Tap;
import dev.kedge.internal.engine.TaskFactory;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.kafka.Clients;
import dev.kedge.internal.kafka.consumer.RecordDecoder;
import dev.kedge.internal.kafka.consumer.RecordReader;
import dev.kedge.internal.kafka.producer.KafkaTransactions;
import dev.kedge.internal.kafka.producer.RecordEncoder;
import dev.kedge.internal.spi.DeadLetterPublisher;
import dev.kedge.internal.spi.LetterStore;
import dev.kedge.internal.spi.OutboundRecord;
import dev.kedge.internal.spi.TransactionalLog;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.util.Assert;
import org.springframework.util.function.SingletonSupplier;

/** Stands in for Kafka and for sources: one partition for each spout, sinks that keep their records, and dead letters. */
final class MemoryBroker implements Feature, DeadLetterPublisher, OutboxTargets, Ordered {

    private final SliceClients clients;
    private final Inspector inspector;
    private final SentLog log;
    private final List<DeadLetter> deadLetters = new ArrayList<>();
    private final List<PublishedRecord> published = new ArrayList<>();
    private final Map<String, String> positions = new HashMap<>();
    private final Map<String, MemoryLetters> waiting = new HashMap<>();

    MemoryBroker(SliceClients clients, Inspector inspector, SentLog log) {
        this.clients = clients;
        this.inspector = inspector;
        this.log = log;
    }

    @Override
    public int getOrder() {
        return SUPPLY;
    }

    @Override
    public boolean isSlice() {
        return true;
    }

    void append(
            Declaration spout, @Nullable Object key, @Nullable Object value, Map<String, ?> headers, long timestamp) {
        KafkaInput kafka = spout.kafka();
        if (kafka == null) {
            Assert.isTrue(
                    headers.isEmpty(), () -> "'" + spout.name() + "' is a Source, whose messages have no headers");
            spout.component().streams().get(0).check(value);
            log.append(new Sent(
                    new Origin(spout.name(), null, 0, log.size()), key, value, timestamp, null, BranchReplay.NO_ID));
            return;
        }
        SentRecords records = new SentRecords(spout.name(), kafka, clients);
        Origin origin = new Origin(spout.name(), records.topicOf(headers), 0, log.size());
        log.append(new Sent(
                origin, key, value, timestamp, records.of(origin, key, value, headers, timestamp), BranchReplay.NO_ID));
    }

    List<PublishedRecord> published(String topic) {
        return published.stream()
                .filter(record -> record.raw().topic().equals(topic))
                .toList();
    }

    @Override
    public Optional<LetterStore> lettersOf(String spout, TopologyDefinition definition) {
        return definition.declarations().find(spout).map(declared -> {
            MemoryLetters letters =
                    new MemoryLetters(spout, decoderOf(declared, definition), definition.scheduler(), log::deliver);
            waiting.put(spout, letters);
            return letters;
        });
    }

    private Supplier<RecordDecoder> decoderOf(Declaration spout, TopologyDefinition definition) {
        return SingletonSupplier.of(() -> {
            KafkaInput kafka = Objects.requireNonNull(spout.kafka());
            return new RecordDecoder(
                    KafkaFeature.takes(kafka),
                    clients.codecsOf(clients.reading(kafka)),
                    definition.retry(spout.name(), kafka.read()));
        })::obtain;
    }

    List<DeadLetter> deadLetters() {
        return List.copyOf(deadLetters);
    }

    @Override
    public CompletionStage<?> post(Letter letter, Failure failure) {
        return park(letter.key(), letter.value(), failure);
    }

    private CompletionStage<?> park(@Nullable Object key, @Nullable Object value, Failure failure) {
        Edge edge = failure.edge();
        String component = edge != null && failure.component().startsWith(Component.INTERNAL_PREFIX)
                ? edge.source()
                : failure.component();
        deadLetters.add(new DeadLetter(component, key, value, failure.cause()));
        return CompletableFuture.completedStage(null);
    }

    @Override
    public TaskFactory open(TaskFactory earlier, RunContext run) {
        run.observeWith(new Observer() {
            @Override
            public Tap tap() {
                return inspector;
            }
        });
        return new ForwardingTaskFactory(earlier) {
            @Override
            public OfSpout<?> spout(Component spout, int task) {
                SentFeed feed = new SentFeed((sent, failure) -> {
                    Objects.requireNonNull(waiting.get(spout.name())).add(sent, failure);
                    return park(sent.key(), sent.value(), failure);
                });
                if (task == 0) {
                    log.connect(spout.name(), spout.kind() == Component.Kind.BROADCAST_SPOUT, feed);
                }
                return new OfSpout<>(
                        feed,
                        readerOf(spout.name(), task, run),
                        run.definition().retry(spout.name()));
            }

            @Override
            public OfBolt bolt(Component bolt, int task) {
                return bolt.kind() == Component.Kind.SINK
                        ? sinkOf(bolt, run.definition())
                        : inspector.watching(super.bolt(bolt, task));
            }
        };
    }

    private Handler readerOf(String spout, int task, RunContext run) {
        KafkaInput kafka = run.definition().declarations().get(spout).kafka();
        if (kafka == null) {
            return Handler.of(
                    MemoryBroker::emitAsSent,
                    Handler.Mode.AUTO,
                    run.definition().retry(spout));
        }
        Handler method = run.handler(spout, kafka.read(), task);
        RecordReader reader = new RecordReader(
                KafkaFeature.takes(kafka),
                run.invoker(spout, kafka.read(), task)::invoke,
                clients.codecsOf(clients.reading(kafka)),
                method.retry(),
                new LongAdder());
        return method.with(call -> reader.read(call, Objects.requireNonNull(((Sent) call.payload()).record())));
    }

    private static @Nullable CompletionStage<?> emitAsSent(Call call) {
        Sent sent = (Sent) call.payload();
        call.keyEmitsBy(sent.canonicalKey());
        call.emit(0, Objects.requireNonNull(sent.value()));
        return null;
    }

    private TaskFactory.OfBolt sinkOf(Component sink, TopologyDefinition definition) {
        Map<Edge, Handler> handlers = new HashMap<>();

        for (Publication publication : definition.declarations().publications()) {
            Edge edge = publication.edge();
            if (edge.target().equals(sink.name()) && !publication.exactlyOnce()) {
                RecordEncoder encoder = encoderOf(publication, definition);
                Sink keeping = tuple -> CompletableFuture.completedStage(
                        published.add(new PublishedRecord(encoder.encode(tuple), publication.producerFactory())));
                handlers.put(edge, Handler.of(keeping, definition.retry(edge.source())));
            }
        }
        return new TaskFactory.OfBolt(handlers, List.of());
    }

    @Override
    public Function<Delivery, OutboundRecord> outboundOf(Publication publication, TopologyDefinition definition) {
        return encoderOf(publication, definition)::outbound;
    }

    private RecordEncoder encoderOf(Publication publication, TopologyDefinition definition) {
        Clients writing = clients.writing(publication);
        PublishedKeys keys = new PublishedKeys(definition.declarations(), clients::reading);
        return KafkaFeature.encoderOf(
                publication, definition, keys.formatOf(publication, writing), clients.codecsOf(writing));
    }

    @Override
    public TransactionalLog logOf(Publication.Destination destination, String outbox) {
        return new MemoryTransactions(Optional.ofNullable(positions.get(outbox)), (records, position) -> {
            positions.put(outbox, position);
            records.forEach(record -> published.add(new PublishedRecord(
                    KafkaTransactions.toKafka(destination.topic(), record), destination.producerFactory())));
        });
    }
}
