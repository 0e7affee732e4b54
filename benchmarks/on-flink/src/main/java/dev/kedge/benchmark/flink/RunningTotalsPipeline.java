package dev.kedge.benchmark.flink;

import dev.kedge.benchmark.job.Order;
import dev.kedge.benchmark.job.RunningJob;
import dev.kedge.benchmark.job.RunningTotals;
import dev.kedge.benchmark.job.Trial;
import java.io.IOException;
import java.util.Objects;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;

/** orders → sum (by merchant) */
final class RunningTotalsPipeline {

    private RunningTotalsPipeline() {}

    static void addTo(StreamExecutionEnvironment flink, Trial.Servers servers) {
        OrderSource.amountsBy(Order::merchantId, flink, servers).flatMap(new Sum());
    }

    @SuppressWarnings("NullAway.Init") // Flink calls open first.
    private static final class Sum extends RichFlatMapFunction<Tuple2<String, Long>, Void> {
        private static final long serialVersionUID = 1;

        private transient RunningTotals job;
        private transient ValueState<Long> total;

        @Override
        public void open(OpenContext context) {
            job = RunningJob.as(RunningTotals.class);
            total = getRuntimeContext().getState(new ValueStateDescriptor<>("total", Types.LONG));
        }

        @Override
        public void flatMap(Tuple2<String, Long> sale, Collector<Void> out) throws IOException {
            total.update(job.add(sale.f0, Objects.requireNonNullElse(total.value(), 0L), sale.f1));
        }
    }
}
