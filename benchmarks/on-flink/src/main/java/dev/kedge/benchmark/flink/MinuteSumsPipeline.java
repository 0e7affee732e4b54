package dev.kedge.benchmark.flink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo.LONG_PRIMITIVE_ARRAY_TYPE_INFO;

import dev.kedge.benchmark.job.MinuteSums;
import dev.kedge.benchmark.job.Order;
import dev.kedge.benchmark.job.RunningJob;
import dev.kedge.benchmark.job.Tally;
import dev.kedge.benchmark.job.Total;
import dev.kedge.benchmark.job.Trial;
import java.io.IOException;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.producer.ProducerRecord;
import tools.jackson.databind.json.JsonMapper;

/** orders → sum (by merchant and minute) → a topic, which is written at least once, as Kedge's is. */
final class MinuteSumsPipeline {

    private static final JsonMapper JSON = new JsonMapper();

    private MinuteSumsPipeline() {}

    static void addTo(StreamExecutionEnvironment flink, Trial.Servers servers) {
        String topic = servers.resultsTopic();
        KafkaSink<Total> results = KafkaSink.<Total>builder()
                .setBootstrapServers(servers.kafka())
                .setDeliveryGuarantee(DeliveryGuarantee.AT_LEAST_ONCE)
                .setProperty("batch.size", Integer.toString(256 << 10))
                .setProperty("linger.ms", "50")
                .setRecordSerializer((total, context, timestamp) ->
                        new ProducerRecord<>(topic, total.pane().getBytes(UTF_8), JSON.writeValueAsBytes(total)))
                .build();
        OrderSource.amountsBy(Order::pane, flink, servers).flatMap(new Sum()).sinkTo(results);
    }

    @SuppressWarnings("NullAway.Init") // Flink calls open first.
    private static final class Sum extends RichFlatMapFunction<Tuple2<String, Long>, Total> {
        private static final long serialVersionUID = 1;

        private transient MinuteSums job;

        /** A tally's orders and total. Flink would copy and write the record itself by reflection. */
        private transient ValueState<long[]> state;

        @Override
        public void open(OpenContext context) {
            job = RunningJob.as(MinuteSums.class);
            state = getRuntimeContext().getState(new ValueStateDescriptor<>("tally", LONG_PRIMITIVE_ARRAY_TYPE_INFO));
        }

        @Override
        public void flatMap(Tuple2<String, Long> sale, Collector<Total> out) throws IOException {
            long[] stored = state.value();
            Tally tally = job.add(stored == null ? Tally.EMPTY : new Tally((int) stored[0], stored[1]), sale.f1);
            if (tally.completesItsMinute()) {
                state.clear();
                out.collect(new Total(sale.f0, tally.total()));
            } else {
                state.update(new long[] {tally.orders(), tally.total()});
            }
        }
    }
}
