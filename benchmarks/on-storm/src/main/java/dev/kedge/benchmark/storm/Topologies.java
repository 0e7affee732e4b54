package dev.kedge.benchmark.storm;

import dev.kedge.benchmark.job.Chain;
import dev.kedge.benchmark.job.OrderSums;
import dev.kedge.benchmark.job.OrderSums.Sale;
import dev.kedge.benchmark.job.RunningJob;
import dev.kedge.benchmark.job.Totals;
import dev.kedge.benchmark.job.Trial;
import dev.kedge.benchmark.job.WordCount;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.kafka.spout.FirstPollOffsetStrategy;
import org.apache.storm.kafka.spout.KafkaSpout;
import org.apache.storm.kafka.spout.KafkaSpoutConfig;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Values;
import org.jspecify.annotations.Nullable;

/** The same shapes as on Kedge. */
final class Topologies {

    private Topologies() {}

    static StormTopology of(Trial trial) {
        TopologyBuilder builder = new TopologyBuilder();
        switch (trial.job()) {
            case CHAIN, PACED_CHAIN -> chain(builder);
            case WORD_COUNT -> wordCount(builder);
            case ORDER_SUMS -> orderSums(builder, trial.servers());
            default -> throw new IllegalArgumentException("Storm does not run " + trial.job());
        }
        return builder.createTopology();
    }

    private static void chain(TopologyBuilder builder) {
        builder.setSpout("numbers", new RootSpout());
        builder.setBolt("forward", new AckingBolt(out -> input -> out.emit(input, new Values(input.getValue(0)))))
                .shuffleGrouping("numbers");
        builder.setBolt("sum", new AckingBolt(out -> {
                    Chain job = RunningJob.as(Chain.class);
                    return input -> job.add(input.getLong(0));
                }))
                .shuffleGrouping("forward");
    }

    private static void wordCount(TopologyBuilder builder) {
        AckingBolt split = new AckingBolt(out -> input -> {
            for (String word : WordCount.split(input.getString(0))) {
                out.emit(input, new Values(word));
            }
        });
        AckingBolt count = new AckingBolt(out -> {
            Totals.Part counts = RunningJob.as(WordCount.class).counts().newPart();
            return input -> counts.add(input.getString(0), 1);
        });
        builder.setSpout("sentences", new RootSpout());
        builder.setBolt("split", split, 2).shuffleGrouping("sentences");
        builder.setBolt("count", count, 2).fieldsGrouping("split", new Fields("value"));
    }

    private static void orderSums(TopologyBuilder builder, Trial.Servers servers) {
        KafkaSpoutConfig<String, String> config = KafkaSpoutConfig.builder(servers.kafka(), servers.topic())
                .setProp(ConsumerConfig.GROUP_ID_CONFIG, servers.group())
                .setProp(servers.consumerConfig())
                .setFirstPollOffsetStrategy(FirstPollOffsetStrategy.EARLIEST)
                .setOffsetCommitPeriodMs(1000)
                .setRecordTranslator(Topologies::parse, new Fields("merchant", "amount"))
                .build();
        AckingBolt sum = new AckingBolt(out -> {
            Totals.Part sums = RunningJob.as(OrderSums.class).sums().newPart();
            return input -> sums.add(input.getString(0), input.getLong(1));
        });
        builder.setSpout("orders", new KafkaSpout<>(config));
        builder.setBolt("sum", sum, 2).fieldsGrouping("orders", new Fields("merchant"));
    }

    private static @Nullable List<Object> parse(ConsumerRecord<String, String> record) {
        Sale sale = OrderSums.parse(record.value());
        return sale == null ? null : new Values(sale.merchant(), sale.amount());
    }
}
