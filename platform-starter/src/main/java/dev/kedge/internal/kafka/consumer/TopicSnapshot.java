package dev.kedge.internal.kafka.consumer;

import java.util.Map;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;

/**
 * What the broker said of one spout's topics.
 *
 * @param askedAt by {@link System#nanoTime}
 * @param topics those that exist, the replay topic included
 * @param ends the high watermark of each of their partitions
 */
record TopicSnapshot(long askedAt, Map<String, TopicDescription> topics, Map<TopicPartition, Long> ends) {}
