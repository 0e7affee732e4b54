package dev.kedge.internal.kafka;

import dev.kedge.internal.codec.json.JsonCodec;
import dev.kedge.internal.engine.Failure;
import dev.kedge.internal.engine.Progress;
import dev.kedge.internal.engine.RetryRules;
import dev.kedge.internal.engine.Sink;
import dev.kedge.internal.engine.Step;
import dev.kedge.internal.graph.Fields;
import dev.kedge.internal.graph.Stream;
import dev.kedge.internal.kafka.consumer.RecordDecoder;
import dev.kedge.internal.kafka.consumer.RecordReader;
import dev.kedge.internal.kafka.deadletter.DeadLetterFormat;
import dev.kedge.internal.kafka.deadletter.LetterReader;
import dev.kedge.internal.kafka.deadletter.ReplayGuard;
import dev.kedge.internal.kafka.deadletter.ReplayRoute;
import dev.kedge.internal.kafka.deadletter.Replays;
import dev.kedge.internal.kafka.deadletter.SpoutLetterReader;
import dev.kedge.internal.kafka.producer.TopicSpec;
import dev.kedge.internal.kafka.producer.TopicWriter;
import dev.kedge.internal.spi.BrokerStatus;
import dev.kedge.internal.spi.DeadLetterPublisher;
import dev.kedge.internal.spi.LetterStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** Kafka for one topology, across its runs. Thread-safe. */
public final class Kafka implements BrokerStatus, DeadLetterPublisher, AutoCloseable {

    private final Clients clients;
    private final KafkaSettings settings;
    private final Codecs codecs;
    private final Map<String, LongAdder> lostOffsets = new ConcurrentHashMap<>();
    private final Map<String, LongAdder> skippedNulls = new ConcurrentHashMap<>();
    private final Replays replays;

    /** Apart from the tasks', since a letter may be read after their run has ended. */
    private final Codecs letterCodecs;

    private volatile UnaryOperator<String> storedNames = UnaryOperator.identity();
    private volatile @Nullable Connections running;

    /** @param instances makes an instance of a serializer or deserializer class */
    public Kafka(Clients clients, KafkaSettings settings, JsonCodec json, Function<Class<?>, Object> instances) {
        this.clients = clients;
        this.settings = settings;
        this.codecs = new Codecs(clients, json, instances);
        this.letterCodecs = new Codecs(clients, json, instances);
        this.replays = new Replays(clients, settings, this::connections, () -> connect("replay-"));
    }

    public KafkaSettings settings() {
        return settings;
    }

    /** Begins a run, which ends when the result is closed. */
    public AutoCloseable open() {
        Connections connections = connect("write-");
        running = connections;
        return () -> {
            running = null;
            try (connections) {
                codecs.closeAll();
            }
        };
    }

    private Connections connect(String role) {
        return new Connections(clients, settings, role, spout -> counter(lostOffsets, spout));
    }

    /** Those of the run that is open. */
    public Connections connections() {
        Connections connections = running;
        if (connections == null) {
            throw new IllegalStateException("The topology is not running");
        }
        return connections;
    }

    /** The step that decodes one task's records and hands them to its {@code @Read} method. */
    public Step reader(String spout, RecordReader.Takes takes, RecordReader.Target method, RetryRules retry) {
        return new RecordReader(takes, method, codecs, retry, counter(skippedNulls, spout));
    }

    /**
     * One task's sink for one {@code @Publish}.
     *
     * @param keyField null for the tuple's key
     */
    public Sink publisher(String topic, Stream stream, @Nullable String keyField, @Nullable Class<?> serializer) {
        TopicWriter writer = connections().writer(TopicSpec.plain(topic));
        writer.prepare();
        Codecs.Encoder keys = codecs.keyEncoder();
        Codecs.Encoder values = codecs.valueEncoder(serializer, stream);
        Fields.Field field = keyField == null ? null : stream.fields().get(keyField);
        return tuple -> {
            Headers headers = BaggageHeaders.of(tuple.baggage());
            Object key = field == null ? tuple.key() : field.read(tuple.payload());
            byte[] keyBytes = key == null ? null : keys.encode(topic, headers, key);
            byte[] valueBytes = values.encode(topic, headers, tuple.payload());
            return writer.send(new ProducerRecord<>(topic, null, keyBytes, valueBytes, headers));
        };
    }

    @Override
    public CompletionStage<?> post(Letter letter, Failure failure) {
        return post(letter, failure, List.of());
    }

    /** With more headers, which are kept however far the letter has to shrink. */
    public CompletionStage<?> post(Letter letter, Failure failure, List<Header> more) {
        return connections()
                .deadLetters()
                .write(
                        TopicSpec.deadLetters(letterTopicOf(letter.component())),
                        letter.key() == null ? null : codecs.plainKey(letter.key()),
                        letter.value() == null ? null : codecs.letterValue(letter.value(), letter.stream()),
                        detail -> {
                            Headers headers = DeadLetterFormat.headersFor(letter.id(), failure, detail);
                            more.forEach(headers::add);
                            return headers;
                        });
    }

    /** Files a record's own key and value among a component's letters. */
    public CompletionStage<?> postBytes(
            String component, String id, ConsumerRecord<byte[], byte[]> record, Failure failure) {
        return connections()
                .deadLetters()
                .write(
                        TopicSpec.deadLetters(letterTopicOf(component)),
                        record.key(),
                        record.value(),
                        detail -> DeadLetterFormat.headersFor(id, failure, detail));
    }

    /** Says which name a component's topics have. */
    public void useStoredNames(UnaryOperator<String> names) {
        storedNames = names;
    }

    public String letterTopicOf(String component) {
        return settings.topicOf(storedNames.apply(component), "-dlt");
    }

    /** A consumer in no group, for the caller to assign and close. */
    public Consumer<byte[], byte[]> browser(Subscription subscription) {
        return clients.browsingConsumer(subscription);
    }

    /** The progress of a spout's group, through every run. It has no reading while the topology is stopped. */
    public Progress progressOf(String spout) {
        return () -> {
            Connections connections = running;
            Progress progress = connections == null ? null : connections.progressOf(spout);
            return progress == null ? null : progress.latest();
        };
    }

    /** Says what a component that a letter names is called now. */
    public void useCurrentNames(UnaryOperator<String> names) {
        replays.useCurrentNames(names);
    }

    public void guardReplays(ReplayGuard guard) {
        replays.guardWith(guard);
    }

    /** The letters of an application's spout that has a group. */
    public LetterStore lettersOf(Subscription spout, RecordReader.Takes takes, RetryRules retry) {
        return lettersOf(
                spout,
                ReplayRoute.of(spout),
                new SpoutLetterReader(spout, () -> new RecordDecoder(takes, letterCodecs, retry)));
    }

    public LetterStore lettersOf(Subscription subscription, ReplayRoute route, LetterReader reader) {
        return replays.lettersOf(subscription, route, reader);
    }

    @Override
    public List<Partition> partitions() {
        Connections connections = running;
        return connections == null ? List.of() : connections.partitions();
    }

    @Override
    public boolean isReachable() {
        Connections connections = running;
        return connections == null || connections.troubles().isReachable();
    }

    @Override
    public List<String> troubles() {
        Connections connections = running;
        List<String> troubles = new ArrayList<>(
                connections == null ? List.of() : connections.troubles().troubles());
        troubles.addAll(replays.warnings());
        return troubles;
    }

    @Override
    public long lostOffsets(String spout) {
        return counter(lostOffsets, spout).sum();
    }

    @Override
    public long skippedNulls(String spout) {
        return counter(skippedNulls, spout).sum();
    }

    @Override
    public void close() {
        letterCodecs.closeAll();
    }

    private static LongAdder counter(Map<String, LongAdder> counters, String spout) {
        return counters.computeIfAbsent(spout, name -> new LongAdder());
    }
}
