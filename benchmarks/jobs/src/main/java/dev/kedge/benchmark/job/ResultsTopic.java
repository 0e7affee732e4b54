package dev.kedge.benchmark.job;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/** Read only after the timed part, so that it costs the contender nothing. The broker has dated each result. */
record ResultsTopic(Trial.Servers servers) implements Output {

    private static final ObjectReader TOTALS = new JsonMapper().readerFor(Total.class);
    private static final Duration POLL = Duration.ofMillis(100);

    @Override
    public List<Result> await(long count) {
        Map<String, Object> config = servers.consumerConfig();
        config.put("isolation.level", "read_committed");
        try (Consumer<String, String> consumer =
                new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer())) {
            List<TopicPartition> partitions = consumer.partitionsFor(servers.resultsTopic()).stream()
                    .map(partition -> new TopicPartition(partition.topic(), partition.partition()))
                    .toList();
            consumer.assign(partitions);
            List<Result> results = new ArrayList<>();
            Stopwatch.await(() -> poll(consumer, results), count);
            consumer.endOffsets(partitions).forEach((partition, end) -> {
                while (consumer.position(partition) < end) {
                    poll(consumer, results);
                }
            });
            return results;
        }
    }

    private static int poll(Consumer<String, String> consumer, List<Result> results) {
        for (ConsumerRecord<String, String> record : consumer.poll(POLL)) {
            results.add(new Result(TOTALS.readValue(record.value()), record.timestamp()));
        }
        return results.size();
    }
}
