package dev.kedge.benchmark.runner;

import static dev.kedge.benchmark.job.Metric.BROKER_CPU;
import static dev.kedge.benchmark.job.Metric.DATABASE_CPU;

import dev.kedge.benchmark.job.Backlog;
import dev.kedge.benchmark.job.Job;
import dev.kedge.benchmark.job.Line;
import dev.kedge.benchmark.job.Trial;
import dev.kedge.testbed.DatabaseProduct;
import dev.kedge.testbed.DatabaseServer;
import dev.kedge.testbed.KafkaBroker;
import dev.kedge.testbed.Topics;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/** The broker and the database, each started when a job first needs it, and the jobs' topics. */
final class Servers implements AutoCloseable {

    /** Input goes to disk while it is written, and not during somebody's measurement. */
    private static final Map<String, String> FLUSHED = Map.of("flush.messages", "500000");

    static final Map<String, String> DATED_BY_BROKER = Map.of("message.timestamp.type", "LogAppendTime");

    private final DatabaseProduct product;
    private final Set<String> filled = new HashSet<>();
    private @Nullable KafkaBroker broker;
    private @Nullable DatabaseServer database;
    private @Nullable DatabaseServer judges;

    Servers(DatabaseProduct product) {
        this.product = product;
    }

    synchronized KafkaBroker broker() {
        if (broker == null) {
            broker = KafkaBroker.builder()
                    .inChildJvm(List.of("-XX:+UseParallelGC", "-Xms1g", "-Xmx1g"))
                    .start();
        }
        return broker;
    }

    /** Unlike the tests' server, it waits for the disk at each commit. */
    synchronized DatabaseServer database() {
        if (database == null) {
            database = product.createDurable();
        }
        return database;
    }

    /** A PostgreSQL server that no contender uses, and that outlasts theirs. */
    synchronized DatabaseServer judgesDatabase() {
        if (judges == null) {
            judges = DatabaseProduct.POSTGRESQL.create();
        }
        return judges;
    }

    /** A full topic, a new group and an empty database, as far as the job needs them. */
    Trial.Servers prepare(Job.Kind job, Backlog backlog, int partitions) {
        // A topic that is written during the run cannot serve the next contender.
        String topic =
                backlog.isEmpty() ? Topics.uniqueName(job.name()) : job + "-" + backlog.records() + "-" + partitions;
        if (filled.add(topic)) {
            broker().topics().create(topic, partitions, FLUSHED);
            fill(topic, backlog, partitions, record -> {});
        }
        return newAccessTo(job, topic, partitions);
    }

    Trial.Servers newAccessTo(Job.Kind job, String topic, int partitions) {
        String group = Topics.uniqueName("benchmark");
        String kafka = broker().bootstrapServers();
        if (!job.keepsState()) {
            return new Trial.Servers(kafka, topic, partitions, group, "", Map.of(BROKER_CPU, brokerPid()));
        }
        String jdbcUrl = database().newDatabase();
        Trial.Servers access = new Trial.Servers(
                kafka,
                topic,
                partitions,
                group,
                jdbcUrl,
                Map.of(BROKER_CPU, brokerPid(), DATABASE_CPU, database().pid()));
        broker().topics().create(access.resultsTopic(), partitions, DATED_BY_BROKER);
        return access;
    }

    /** Before a contender starts, this JVM has no children but the servers. */
    private synchronized long brokerPid() {
        List<ProcessHandle> children = ProcessHandle.current()
                .children()
                .filter(child ->
                        Stream.of(database, judges).noneMatch(server -> server != null && child.pid() == server.pid()))
                .toList();
        if (children.size() != 1) {
            throw new IllegalStateException("Cannot tell the broker among the processes " + children);
        }
        return children.get(0).pid();
    }

    /** A record that the broker did not take shows as a wrong answer. */
    void fill(String topic, Backlog backlog, int partitions, LongConsumer beforeEach) {
        Map<String, Object> config =
                Map.of("bootstrap.servers", broker().bootstrapServers(), "batch.size", 128 << 10, "linger.ms", 50);
        try (Producer<String, String> producer =
                new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
            for (long record = 0; record < backlog.records(); record++) {
                beforeEach.accept(record);
                Line line = backlog.lines().apply(record);
                var unused = producer.send(new ProducerRecord<>(
                        topic, (int) (record % partitions), line.timestamp(), line.key(), line.value()));
            }
        }
    }

    /** So that it does not vacuum or checkpoint during another contender's run. */
    synchronized void closeDatabase() {
        if (database != null) {
            database.close();
            database = null;
        }
    }

    @Override
    public synchronized void close() {
        closeDatabase();
        if (judges != null) {
            judges.close();
        }
        if (broker != null) {
            broker.close();
        }
    }
}
