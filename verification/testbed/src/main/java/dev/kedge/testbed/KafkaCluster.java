package dev.kedge.testbed;

import static dev.kedge.testbed.Loopback.HOST;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Brokers that form one cluster. Closing it closes them. */
public final class KafkaCluster implements AutoCloseable {
    public static final int REPLICAS = 3;

    private final List<KafkaBroker> brokers;
    private final Topics topics;

    private KafkaCluster(List<KafkaBroker> brokers) {
        this.brokers = List.copyOf(brokers);
        this.topics = new Topics(bootstrapServers());
    }

    public static KafkaCluster of(KafkaBroker broker) {
        return new KafkaCluster(List.of(broker));
    }

    /**
     * Starts three brokers in child JVMs, each of which is a controller too. By default a partition is on all three, and a
     * write needs two. The cluster's timeouts are long, so that a busy machine is not taken for a fault.
     */
    public static KafkaCluster replicated(List<String> jvmOptions, int defaultPartitions) {
        List<String> controllers = IntStream.range(0, REPLICAS)
                .mapToObj(node -> HOST + ":" + Loopback.freePort())
                .toList();
        String voters = IntStream.range(0, REPLICAS)
                .mapToObj(node -> (node + 1) + "@" + controllers.get(node))
                .collect(joining(","));
        List<CompletableFuture<KafkaBroker>> starts = new ArrayList<>();
        for (int node = 0; node < REPLICAS; node++) {
            int port = Loopback.freePort();
            KafkaBroker.Builder broker = KafkaBroker.builder()
                    .inChildJvm(jvmOptions)
                    .port(port)
                    .property("node.id", Integer.toString(node + 1))
                    .property("controller.quorum.voters", voters)
                    .property(
                            "listeners", "PLAINTEXT://" + HOST + ":" + port + ",CONTROLLER://" + controllers.get(node))
                    .property("num.partitions", Integer.toString(defaultPartitions))
                    .property("default.replication.factor", Integer.toString(REPLICAS))
                    .property("offsets.topic.replication.factor", Integer.toString(REPLICAS))
                    .property("transaction.state.log.replication.factor", Integer.toString(REPLICAS))
                    .property("min.insync.replicas", "2")
                    .property("transaction.state.log.min.isr", "2")
                    .property("offsets.topic.num.partitions", "3")
                    .property("broker.heartbeat.interval.ms", "2000")
                    .property("broker.session.timeout.ms", "15000")
                    .property("initial.broker.registration.timeout.ms", "180000")
                    .property("controller.quorum.fetch.timeout.ms", "6000")
                    .property("controller.quorum.election.timeout.ms", "3000")
                    .property("controller.quorum.request.timeout.ms", "6000")
                    .property("num.network.threads", "1")
                    .property("num.io.threads", "2");
            starts.add(CompletableFuture.supplyAsync(broker::start, KafkaCluster::inNewThread));
        }
        return new KafkaCluster(starts.stream().map(CompletableFuture::join).toList());
    }

    /** In the order of their ids, which start at 1. */
    public List<KafkaBroker> brokers() {
        return brokers;
    }

    public String bootstrapServers() {
        return brokers.stream().map(KafkaBroker::bootstrapServers).collect(joining(","));
    }

    public Topics topics() {
        return topics;
    }

    /** Acts on all brokers at once, and waits. One alone cannot finish starting, for want of a quorum. */
    public void onAll(Consumer<KafkaBroker> action) {
        CompletableFuture.allOf(brokers.stream()
                        .map(broker ->
                                CompletableFuture.runAsync(() -> action.accept(broker), KafkaCluster::inNewThread))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
    }

    @Override
    public void close() {
        topics.close();
        onAll(KafkaBroker::close);
    }

    private static void inNewThread(Runnable task) {
        new Thread(task, "kafka-cluster").start();
    }
}
