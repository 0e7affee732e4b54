package dev.kedge.harness;

import dev.kedge.testbed.KafkaCluster;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;

/** The leaders and followers of all of a cluster's partitions, Kafka's own included. */
final class Leaders {
    private final Shop shop;
    private final Admin admin;

    Leaders(Shop shop) {
        this.shop = shop;
        this.admin = shop.topics().admin();
    }

    /** The partitions that are not on three brokers, or not in sync on all. */
    List<TopicPartition> underReplicated() throws ExecutionException, InterruptedException {
        return partitions().entrySet().stream()
                .filter(partition -> partition.getValue().isr().size() < KafkaCluster.REPLICAS)
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Hands each partition to its next replica, which moves the groups' coordinators too. */
    void move() {
        shop.waiting("leaders to move")
                .ignoreException(ExecutionException.class)
                .until(() -> {
                    Map<TopicPartition, Optional<NewPartitionReassignment>> orders = new HashMap<>();
                    partitions().forEach((partition, info) -> {
                        List<Integer> replicas = new ArrayList<>(
                                info.replicas().stream().map(Node::id).toList());
                        Collections.rotate(replicas, -1 - info.replicas().indexOf(info.leader()));
                        orders.put(partition, Optional.of(new NewPartitionReassignment(replicas)));
                    });
                    admin.alterPartitionReassignments(orders).all().get();
                    long moved =
                            admin
                                    .electLeaders(ElectionType.PREFERRED, orders.keySet())
                                    .partitions()
                                    .get()
                                    .values()
                                    .stream()
                                    .filter(Optional::isEmpty)
                                    .count();
                    shop.note(moved + " of " + orders.size() + " partitions have a new leader");
                    return moved > 0;
                });
    }

    private Map<TopicPartition, TopicPartitionInfo> partitions() throws ExecutionException, InterruptedException {
        Set<String> names = admin.listTopics(new ListTopicsOptions().listInternal(true))
                .names()
                .get();
        Map<TopicPartition, TopicPartitionInfo> partitions = new HashMap<>();
        for (TopicDescription topic :
                admin.describeTopics(names).allTopicNames().get().values()) {
            topic.partitions()
                    .forEach(info -> partitions.put(new TopicPartition(topic.name(), info.partition()), info));
        }
        return partitions;
    }
}
