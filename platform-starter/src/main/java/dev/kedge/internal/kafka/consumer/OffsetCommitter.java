package dev.kedge.internal.kafka.consumer;

import dev.kedge.internal.spi.CommitGuard;
import dev.kedge.internal.spi.TroubleLog;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits what the assignments have reached. One commit is in flight at a time, and a failed one is never repeated: the next
 * carries newer offsets. So the group's offsets never go back. The poll thread owns it.
 */
final class OffsetCommitter {

    private static final Logger LOG = LoggerFactory.getLogger(OffsetCommitter.class);
    private static final Duration LAST_COMMIT = Duration.ofSeconds(3);
    private static final Duration LAST_TOKEN = Duration.ofSeconds(2);

    private final Consumer<byte[], byte[]> consumer;
    private final CommitGuard guard;
    private final String spout;
    private final long interval;
    private final TroubleLog troubles;
    private long due;
    private boolean inFlight;
    private @Nullable Prepared prepared;

    /** Offsets that wait for their token, which was asked for after they were reached. */
    private record Prepared(Map<AssignedPartition, CommitPosition> news, CompletableFuture<String> token) {}

    OffsetCommitter(
            Consumer<byte[], byte[]> consumer,
            CommitGuard guard,
            String spout,
            Duration interval,
            TroubleLog troubles) {
        this.consumer = consumer;
        this.guard = guard;
        this.spout = spout;
        this.interval = interval.toNanos();
        this.troubles = troubles;
        this.due = System.nanoTime() + this.interval;
    }

    void commitIfDue(Collection<AssignedPartition> assignments) {
        long now = System.nanoTime();
        if (prepared == null && !inFlight && now - due >= 0) {
            due = now + interval;
            Map<AssignedPartition, CommitPosition> news = uncommitted(assignments);
            if (news.isEmpty()) {
                troubles.clear(this);
            } else {
                prepared = new Prepared(news, guard.token());
            }
        }
        Prepared ready = prepared;
        if (ready != null && ready.token().isDone()) {
            prepared = null;
            ready.news().keySet().removeIf(AssignedPartition::hasEnded);
            if (!ready.news().isEmpty() && !ready.token().isCompletedExceptionally()) {
                commit(ready.news(), ready.token().join());
            }
        }
    }

    private void commit(Map<AssignedPartition, CommitPosition> news, String token) {
        inFlight = true;
        consumer.commitAsync(offsetsOf(news, token), (offsets, failure) -> {
            inFlight = false;
            if (failure == null) {
                news.forEach(AssignedPartition::confirm);
                troubles.clear(this);
            } else if (!(failure instanceof RebalanceInProgressException)) {
                troubles.raise(this, "The offsets of '" + spout + "' could not be committed", failure);
            }
        });
    }

    /** Commits assignments that are about to end, and waits a few seconds for the answer. */
    void commitLast(Collection<AssignedPartition> assignments) {
        Map<AssignedPartition, CommitPosition> news = uncommitted(assignments);
        try {
            if (!news.isEmpty()) {
                String token = guard.token()
                        .orTimeout(LAST_TOKEN.toMillis(), TimeUnit.MILLISECONDS)
                        .join();
                consumer.commitSync(offsetsOf(news, token), LAST_COMMIT);
            }
        } catch (KafkaException | CompletionException | CancellationException e) {
            LOG.warn(
                    "The last commit of '{}' failed, so what finished since the one before will be read again: {}",
                    spout,
                    e.toString());
        }
    }

    private static Map<AssignedPartition, CommitPosition> uncommitted(Collection<AssignedPartition> assignments) {
        Map<AssignedPartition, CommitPosition> news = new HashMap<>();
        for (AssignedPartition assignment : assignments) {
            CommitPosition reached = assignment.commitPosition();
            if (!reached.equals(assignment.committed())) {
                news.put(assignment, reached);
            }
        }
        return news;
    }

    private static Map<TopicPartition, OffsetAndMetadata> offsetsOf(
            Map<AssignedPartition, CommitPosition> news, String token) {
        String field = token.equals(CommitGuard.NO_TOKEN) ? null : token;
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        news.forEach((assignment, position) -> offsets.put(
                assignment.partition, position.with(GuardedGroups.TOKEN, field).toCommit()));
        return offsets;
    }
}
