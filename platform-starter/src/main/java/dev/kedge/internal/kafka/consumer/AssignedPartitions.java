package dev.kedge.internal.kafka.consumer;

import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The assignments of one spout task, and how its two threads wake each other. The poll thread changes the assignments. */
final class AssignedPartitions {

    private volatile Map<TopicPartition, AssignedPartition> current = Map.of();
    private volatile Runnable wakeSpout = () -> {};
    private volatile @Nullable Thread poller;

    void connect(Runnable spout, Thread pollThread) {
        wakeSpout = spout;
        poller = pollThread;
    }

    /** It never changes; each change makes a new one. */
    Map<TopicPartition, AssignedPartition> current() {
        return current;
    }

    Collection<AssignedPartition> all() {
        return current.values();
    }

    /** Adds assignments, which end any that their partitions had. */
    void add(Collection<AssignedPartition> added) {
        Map<TopicPartition, AssignedPartition> next = new LinkedHashMap<>(current);
        for (AssignedPartition assignment : added) {
            AssignedPartition replaced = next.put(assignment.partition, assignment);
            if (replaced != null) {
                replaced.end();
            }
        }
        current = next;
        wakeSpout();
    }

    void end(Collection<AssignedPartition> ended) {
        Map<TopicPartition, AssignedPartition> next = new LinkedHashMap<>(current);
        for (AssignedPartition assignment : ended) {
            assignment.end();
            next.remove(assignment.partition);
        }
        current = next;
        wakeSpout();
    }

    List<AssignedPartition> of(Collection<TopicPartition> partitions) {
        return partitions.stream().map(current::get).filter(Objects::nonNull).toList();
    }

    void wakeSpout() {
        wakeSpout.run();
    }

    void wakePoller() {
        LockSupport.unpark(poller);
    }

    /** Waits for something that the spout's thread brings about, and says whether it did in time. For the poll thread. */
    boolean await(BooleanSupplier condition, Duration limit) {
        long deadline = System.nanoTime() + limit.toNanos();
        while (!condition.getAsBoolean()) {
            long left = deadline - System.nanoTime();
            if (left <= 0) {
                return false;
            }
            LockSupport.parkNanos(this, left);
        }
        return true;
    }
}
