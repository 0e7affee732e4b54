package dev.kedge.internal.kafka.consumer;

import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * Tells a topic from an earlier or later one of the same name. Some brokers give their topics no id, or give them one
 * only in an upgrade, so an id that is unknown differs from none.
 */
public record TopicIdentity(@Nullable String id) {

    private static final String FIELD = "topic";

    public static TopicIdentity of(TopicDescription topic) {
        Uuid id = topic.topicId();
        return new TopicIdentity(id == null || id.equals(Uuid.ZERO_UUID) ? null : id.toString());
    }

    /** The topic whose offset a commit holds. */
    public static TopicIdentity of(OffsetAndMetadata commit) {
        return new TopicIdentity(CommitPosition.of(commit).field(FIELD));
    }

    boolean isKnown() {
        return id != null;
    }

    public boolean differsFrom(TopicIdentity other) {
        return isKnown() && other.isKnown() && !equals(other);
    }

    CommitPosition stamp(CommitPosition position) {
        return position.with(FIELD, id);
    }
}
