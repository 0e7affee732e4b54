package dev.kedge.internal.kafka.consumer;

import dev.kedge.internal.kafka.AdminCalls;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicDescription;
import org.jspecify.annotations.Nullable;

/** Describes a spout's topics, and remembers which of their partitions were there when the run began. Thread-safe. */
final class TopicCatalog {

    private final Function<Collection<String>, Map<String, TopicDescription>> descriptions;
    private final Supplier<@Nullable String> clusterId;
    private final Map<String, Original> originals = new ConcurrentHashMap<>();

    private volatile boolean sealed;

    private record Original(TopicIdentity identity, int partitions) {

        static final Original GONE = new Original(new TopicIdentity(null), 0);

        Original after(Original later) {
            return later.partitions == 0 || identity.differsFrom(later.identity)
                    ? GONE
                    : new Original(identity.isKnown() ? identity : later.identity, partitions);
        }
    }

    TopicCatalog(
            Function<Collection<String>, Map<String, TopicDescription>> descriptions,
            Supplier<@Nullable String> clusterId) {
        this.descriptions = descriptions;
        this.clusterId = clusterId;
    }

    static TopicCatalog of(Supplier<Admin> admin) {
        return new TopicCatalog(
                topics -> AdminCalls.describe(admin.get(), topics),
                () -> AdminCalls.await(admin.get().describeCluster().clusterId()));
    }

    /** Asks the broker, and returns those that exist. */
    Map<String, TopicDescription> describe(Collection<String> topics) {
        Map<String, TopicDescription> found = descriptions.apply(topics);
        for (String name : topics) {
            TopicDescription topic = found.get(name);
            Original seen = topic == null || (sealed && !originals.containsKey(name))
                    ? Original.GONE
                    : new Original(TopicIdentity.of(topic), topic.partitions().size());
            originals.merge(name, seen, Original::after);
        }
        return found;
    }

    /** Says that a topic which has not been described yet was not there when the run began. */
    void seal() {
        sealed = true;
    }

    /** How many it had when it was first described; none if it has since been recreated, or was ever missing. */
    int originalPartitions(String topic) {
        return originals.getOrDefault(topic, Original.GONE).partitions();
    }

    /** Asks the broker, and returns a digest of its cluster's id, which may be any text. */
    String cluster() {
        return Integer.toHexString(String.valueOf(clusterId.get()).hashCode());
    }
}
