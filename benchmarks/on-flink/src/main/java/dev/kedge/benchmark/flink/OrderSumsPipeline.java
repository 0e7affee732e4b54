package dev.kedge.benchmark.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kedge.benchmark.job.OrderSums;
import dev.kedge.benchmark.job.RunningJob;
import dev.kedge.benchmark.job.Totals;
import dev.kedge.benchmark.job.Trial;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** orders (parse and filter) → sum (by merchant), in a map as on every other contender */
final class OrderSumsPipeline {

    private OrderSumsPipeline() {}

    static void addTo(StreamExecutionEnvironment flink, Trial.Servers servers) {
        OrderSource.read(new CsvParser(), flink, servers).flatMap(new Sum());
    }

    private record CsvParser() implements KafkaRecordDeserializationSchema<Tuple2<String, Long>> {

        @Override
        public void deserialize(ConsumerRecord<byte[], byte[]> record, Collector<Tuple2<String, Long>> out) {
            OrderSums.Sale sale = OrderSums.parse(new String(record.value(), UTF_8));
            if (sale != null) {
                out.collect(Tuple2.of(sale.merchant(), sale.amount()));
            }
        }

        @Override
        public TypeInformation<Tuple2<String, Long>> getProducedType() {
            return Types.TUPLE(Types.STRING, Types.LONG);
        }
    }

    @SuppressWarnings("NullAway.Init") // Flink calls open first.
    private static final class Sum extends RichFlatMapFunction<Tuple2<String, Long>, Void> {

        private static final long serialVersionUID = 1;

        private transient Totals.Part sums;

        @Override
        public void open(OpenContext context) {
            sums = RunningJob.as(OrderSums.class).sums().newPart();
        }

        @Override
        public void flatMap(Tuple2<String, Long> sale, Collector<Void> out) {
            sums.add(sale.f0, sale.f1);
        }
    }
}
