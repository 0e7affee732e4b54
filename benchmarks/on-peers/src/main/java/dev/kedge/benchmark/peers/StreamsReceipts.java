package dev.kedge.benchmark.peers;

import dev.kedge.benchmark.job.Order;
import dev.kedge.benchmark.job.Receipt;
import dev.kedge.benchmark.job.Transformation;
import dev.kedge.benchmark.job.Trial;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Produced;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.json.JsonMapper;

/** The receipts on Kafka Streams, which commits them in one transaction with the orders' offsets. Keys stay bytes. */
final class StreamsReceipts {

    private StreamsReceipts() {}

    static void start(Trial trial, Transformation job) {
        ObjectReader orders = JsonMapper.shared().readerFor(Order.class);
        ObjectWriter receipts = JsonMapper.shared().writerFor(Receipt.class);
        StreamsBuilder builder = new StreamsBuilder();
        builder.stream(trial.servers().topic(), Consumed.with(Serdes.ByteArray(), Serdes.ByteArray()))
                .mapValues(json -> receipts.writeValueAsBytes(job.transform(orders.readValue(json))))
                .to(trial.servers().resultsTopic(), Produced.with(Serdes.ByteArray(), Serdes.ByteArray()));
        Streams.start(trial, builder, StreamsConfig.EXACTLY_ONCE_V2);
    }
}
