package dev.kedge.benchmark.flink;

import dev.kedge.benchmark.job.Order;
import dev.kedge.benchmark.job.Trial;
import java.io.Serializable;
import java.util.Properties;
import java.util.function.Function;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/** Reads orders, and regroups only a key and an amount, as a tuple: the type that Flink serializes fastest. */
final class OrderSource {

    private static final ObjectReader ORDERS = new JsonMapper().readerFor(Order.class);

    private OrderSource() {}

    interface Key extends Function<Order, String>, Serializable {}

    static KeyedStream<Tuple2<String, Long>, String> amountsBy(
            Key key, StreamExecutionEnvironment flink, Trial.Servers servers) {
        return read(new Parser(key), flink, servers);
    }

    static KeyedStream<Tuple2<String, Long>, String> read(
            KafkaRecordDeserializationSchema<Tuple2<String, Long>> parser,
            StreamExecutionEnvironment flink,
            Trial.Servers servers) {
        Properties config = new Properties();
        config.putAll(servers.consumerConfig());
        KafkaSource<Tuple2<String, Long>> source = KafkaSource.<Tuple2<String, Long>>builder()
                .setProperties(config)
                .setGroupId(servers.group())
                .setTopics(servers.topic())
                .setDeserializer(parser)
                .build();
        return flink.fromSource(source, WatermarkStrategy.noWatermarks(), "orders")
                .keyBy(sale -> sale.f0, Types.STRING);
    }

    private record Parser(Key key) implements KafkaRecordDeserializationSchema<Tuple2<String, Long>> {
        @Override
        public void deserialize(ConsumerRecord<byte[], byte[]> record, Collector<Tuple2<String, Long>> out) {
            Order order = ORDERS.readValue(record.value());
            out.collect(Tuple2.of(key.apply(order), order.amount()));
        }

        @Override
        public TypeInformation<Tuple2<String, Long>> getProducedType() {
            return Types.TUPLE(Types.STRING, Types.LONG);
        }
    }
}
