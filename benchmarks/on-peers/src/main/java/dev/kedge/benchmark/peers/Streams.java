package dev.kedge.benchmark.peers;

import dev.kedge.benchmark.job.Order;
import dev.kedge.benchmark.job.OrderSums;
import dev.kedge.benchmark.job.OrderSums.Sale;
import dev.kedge.benchmark.job.Totals;
import dev.kedge.benchmark.job.Trial;
import dev.kedge.benchmark.job.WindowSums;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import tools.jackson.databind.json.JsonMapper;

/** Kafka Streams, which regroups through a topic. */
final class Streams {

    private static final String SEEN = "seen";

    /** After a repartition the partitions of a backlog mix out of order, and a shorter grace would drop orders. */
    private static final Duration GRACE = Duration.ofDays(2);

    private Streams() {}

    static void start(Trial trial, OrderSums job) {
        StreamsBuilder builder = new StreamsBuilder();
        builder.stream(trial.servers().topic(), Consumed.with(Serdes.String(), Serdes.String()))
                .mapValues(OrderSums::parse)
                .filter((key, sale) -> sale != null)
                .map((String key, Sale sale) -> KeyValue.pair(sale.merchant(), sale.amount()))
                .repartition(Repartitioned.with(Serdes.String(), Serdes.Long()))
                .process(() -> summing(job.sums().newPart()));
        start(trial, builder, StreamsConfig.AT_LEAST_ONCE);
    }

    private static Processor<String, Long, Void, Void> summing(Totals.Part sums) {
        return sale -> sums.add(sale.key(), sale.value());
    }

    /** Its totals are in RocksDB and a changelog topic, not in PostgreSQL. */
    static void start(Trial trial, WindowSums job) {
        JsonMapper json = new JsonMapper();
        Serde<Order> orders = Serdes.serdeFrom(
                (topic, order) -> json.writeValueAsBytes(order), (topic, bytes) -> json.readValue(bytes, Order.class));
        Map<String, Long> totals = new ConcurrentHashMap<>();
        job.resultsAreIn(() -> totals);
        StreamsBuilder builder = new StreamsBuilder();
        builder.addStateStore(
                Stores.keyValueStoreBuilder(Stores.persistentKeyValueStore(SEEN), Serdes.String(), Serdes.Long()));
        builder.stream(
                        trial.servers().topic(),
                        Consumed.with(Serdes.String(), orders)
                                .withTimestampExtractor((record, newest) ->
                                        ((Order) record.value()).time().toEpochMilli()))
                .selectKey((key, order) -> order.merchantId())
                .repartition(Repartitioned.with(Serdes.String(), orders))
                .processValues(() -> new FirstOfEachOrder(job), SEEN)
                .groupByKey(Grouped.with(Serdes.String(), Serdes.Long()))
                .windowedBy(TimeWindows.ofSizeAndGrace(Order.WINDOW, GRACE))
                .reduce(Long::sum, Materialized.with(Serdes.String(), Serdes.Long()))
                .toStream()
                .foreach((pane, total) ->
                        totals.put(Order.paneOf(pane.key(), pane.window().start()), total));
        start(trial, builder, StreamsConfig.EXACTLY_ONCE_V2);
    }

    static void start(Trial trial, StreamsBuilder builder, String guarantee) {
        Map<String, Object> config = trial.servers().consumerConfig();
        config.put(StreamsConfig.APPLICATION_ID_CONFIG, trial.servers().group());
        config.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, guarantee);
        config.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, 1000);
        config.put(StreamsConfig.NUM_STREAM_THREADS_CONFIG, 2);
        config.put(ProducerConfig.BATCH_SIZE_CONFIG, 256 << 10);
        config.putAll(trial.properties());
        new KafkaStreams(builder.build(), new StreamsConfig(config)).start();
    }

    private static final class FirstOfEachOrder extends ContextualFixedKeyProcessor<String, Order, Long> {
        private final WindowSums job;

        FirstOfEachOrder(WindowSums job) {
            this.job = job;
        }

        @Override
        public void process(FixedKeyRecord<String, Order> record) {
            KeyValueStore<String, Long> seen = context().getStateStore(SEEN);
            Order order = Objects.requireNonNull(record.value());
            if (seen.putIfAbsent(order.orderId(), record.timestamp()) == null) {
                context().forward(record.withValue(order.amount()));
                job.added();
            }
        }
    }
}
