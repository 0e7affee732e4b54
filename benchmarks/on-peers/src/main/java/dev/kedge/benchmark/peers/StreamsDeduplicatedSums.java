package dev.kedge.benchmark.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kedge.benchmark.job.MinuteSums;
import dev.kedge.benchmark.job.Order;
import dev.kedge.benchmark.job.Tally;
import dev.kedge.benchmark.job.Total;
import dev.kedge.benchmark.job.Trial;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.processor.api.FixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorContext;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/**
 * The minute sums on Kafka Streams, each order once. The orders' ids outgrow the heap, so they are in RocksDB. The open
 * tallies are few, so they are in memory, behind a cache that spares the changelog most of their updates.
 */
final class StreamsDeduplicatedSums {

    private static final String SEEN = "seen";
    private static final String TALLIES = "tallies";
    private static final byte[] NO_VALUE = {};
    private static final JsonMapper JSON = new JsonMapper();

    private static final Serde<Sale> SALE = Serdes.serdeFrom(
            (topic, sale) -> {
                byte[] id = sale.orderId.getBytes(UTF_8);
                return ByteBuffer.allocate(Long.BYTES + id.length)
                        .putLong(sale.amount)
                        .put(id)
                        .array();
            },
            (topic, bytes) -> new Sale(
                    new String(bytes, Long.BYTES, bytes.length - Long.BYTES, UTF_8),
                    ByteBuffer.wrap(bytes).getLong()));

    private static final Serde<Tally> TALLY = Serdes.serdeFrom(
            (topic, tally) -> ByteBuffer.allocate(Integer.BYTES + Long.BYTES)
                    .putInt(tally.orders())
                    .putLong(tally.total())
                    .array(),
            (topic, bytes) -> {
                ByteBuffer fields = ByteBuffer.wrap(bytes);
                return new Tally(fields.getInt(), fields.getLong());
            });

    private record Sale(String orderId, long amount) {}

    private StreamsDeduplicatedSums() {}

    static void start(Trial trial, MinuteSums job) {
        ObjectReader orders = JSON.readerFor(Order.class);
        StreamsBuilder builder = new StreamsBuilder();
        builder.addStateStore(
                Stores.keyValueStoreBuilder(Stores.persistentKeyValueStore(SEEN), Serdes.String(), Serdes.ByteArray()));
        builder.addStateStore(Stores.keyValueStoreBuilder(Stores.inMemoryKeyValueStore(TALLIES), Serdes.String(), TALLY)
                .withCachingEnabled());
        builder.stream(trial.servers().topic(), Consumed.with(Serdes.ByteArray(), Serdes.ByteArray()))
                .map((key, json) -> {
                    Order order = orders.readValue(json);
                    return KeyValue.pair(order.pane(), new Sale(order.orderId(), order.amount()));
                })
                .repartition(Repartitioned.with(Serdes.String(), SALE))
                .processValues(() -> new Sum(job), SEEN, TALLIES)
                .to(trial.servers().resultsTopic(), Produced.with(Serdes.String(), Serdes.ByteArray()));
        Streams.start(trial, builder, StreamsConfig.EXACTLY_ONCE_V2);
    }

    @SuppressWarnings("NullAway.Init") // Streams calls init first.
    private static final class Sum implements FixedKeyProcessor<String, Sale, byte[]> {
        private final MinuteSums job;
        private FixedKeyProcessorContext<String, byte[]> context;
        private KeyValueStore<String, byte[]> seen;
        private KeyValueStore<String, Tally> tallies;

        Sum(MinuteSums job) {
            this.job = job;
        }

        @Override
        public void init(FixedKeyProcessorContext<String, byte[]> taskContext) {
            context = taskContext;
            seen = context.getStateStore(SEEN);
            tallies = context.getStateStore(TALLIES);
        }

        @Override
        public void process(FixedKeyRecord<String, Sale> record) {
            Sale sale = Objects.requireNonNull(record.value());
            if (seen.putIfAbsent(sale.orderId, NO_VALUE) != null) {
                return;
            }
            String pane = Objects.requireNonNull(record.key());
            Tally tally = job.add(Objects.requireNonNullElse(tallies.get(pane), Tally.EMPTY), sale.amount);
            if (tally.completesItsMinute()) {
                tallies.delete(pane);
                context.forward(record.withValue(JSON.writeValueAsBytes(new Total(pane, tally.total()))));
            } else {
                tallies.put(pane, tally);
            }
        }
    }
}
