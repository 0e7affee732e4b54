package dev.kedge.internal.kafka.consumer;

import dev.kedge.internal.engine.Progress;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.kafka.AdminCalls;
import dev.kedge.internal.kafka.Subscription;
import dev.kedge.internal.kafka.TopicPattern;
import dev.kedge.internal.spi.CommitGuard;
import dev.kedge.internal.spi.TroubleLog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/**
 * Asks the broker about one spout's topics and group, on a thread of its own. The consumer cannot tell these things: it
 * hides an outage, knows only its own partitions, and learns nothing of those that are paused.
 */
public final class TopicMonitor implements Progress, AutoCloseable {

    private static final Duration PERIOD = Duration.ofSeconds(1);
    private static final Duration PERIOD_FOR_PROGRESS = Duration.ofMillis(500);

    /** After this long with no news, progress is read no more often than the rest. */
    private static final Duration QUIET = Duration.ofSeconds(10);

    private static final Duration LISTING = Duration.ofSeconds(5);
    private static final Duration HOP_CREATION = Duration.ofSeconds(30);
    private static final Duration RENEWAL = Duration.ofHours(1);
    private static final Duration AFTER_DENIAL = Duration.ofMinutes(5);
    private static final Duration STEP = Duration.ofMillis(10);

    private final Subscription subscription;
    private final CommitGuard guard;
    private final Supplier<Admin> admin;
    private final TopicCatalog catalog;
    private final Runnable renewReplayGroup;
    private final String servers;
    private final TroubleLog troubles;
    private final Thread thread;
    private final AtomicBoolean started = new AtomicBoolean();
    private volatile @Nullable TopicSnapshot lastAnswer;
    private volatile @Nullable Reading reading;
    private volatile boolean asked;
    private volatile boolean progressWanted;
    private volatile boolean closed;
    private long renewalDue = System.nanoTime();
    private long replayTopicDue = System.nanoTime();
    private long listingDue = System.nanoTime();
    private long completeAt = System.nanoTime();
    private long changedAt = System.nanoTime();
    private List<String> matching = List.of();

    public TopicMonitor(
            Subscription subscription,
            CommitGuard guard,
            Supplier<Admin> admin,
            Runnable renewReplayGroup,
            String servers,
            TroubleLog troubles) {
        this.subscription = subscription;
        this.guard = guard;
        this.admin = admin;
        this.catalog = TopicCatalog.of(admin);
        this.renewReplayGroup = renewReplayGroup;
        this.servers = servers;
        this.troubles = troubles;
        this.thread = new Thread(this::run, "kedge-" + subscription.spout() + "-monitor");
        thread.setDaemon(true);
    }

    public void start() {
        if (started.compareAndSet(false, true)) {
            thread.start();
        }
    }

    TopicCatalog catalog() {
        return catalog;
    }

    /** It is kept through an outage. */
    @Nullable
    TopicSnapshot lastAnswer() {
        return lastAnswer;
    }

    void awaitFirst(Duration limit, BooleanSupplier cancelled) {
        long deadline = System.nanoTime() + limit.toNanos();
        while (!asked && !cancelled.getAsBoolean() && System.nanoTime() - deadline < 0) {
            LockSupport.parkNanos(STEP.toNanos());
        }
    }

    @Override
    public @Nullable Reading latest() {
        if (!progressWanted) {
            progressWanted = true;
            LockSupport.unpark(thread);
        }
        return reading;
    }

    private void run() {
        while (!closed) {
            try {
                ask(admin.get());
            } catch (RuntimeException e) {
                reading = null;
                // A topic that is being created or deleted can be described and yet have no offsets.
                if (!(e instanceof UnknownTopicOrPartitionException)) {
                    AdminCalls.report(troubles, this, servers, "about " + subscription.describe(), e);
                }
            }
            asked = true;
            boolean lively = progressWanted && System.nanoTime() - changedAt < QUIET.toNanos();
            LockSupport.parkNanos((lively ? PERIOD_FOR_PROGRESS : PERIOD).toNanos());
        }
    }

    private void ask(Admin broker) {
        long askedAt = System.currentTimeMillis() - 1;
        long askedAtNanos = System.nanoTime();
        Map<String, TopicDescription> topics = catalog.describe(namesIn(broker));
        catalog.seal();
        List<TopicPartition> sources = AdminCalls.partitionsOf(topics.values());
        describeReplayTopic(broker, topics);
        // Commits are read before ends, so that a partition never seems caught up when it is not.
        Map<TopicPartition, OffsetAndMetadata> commits = progressWanted && subscription.groupId() != null
                ? AdminCalls.await(
                        broker.listConsumerGroupOffsets(subscription.groupId()).partitionsToOffsetAndMetadata())
                : null;
        Map<TopicPartition, Long> ends =
                AdminCalls.offsets(broker, AdminCalls.partitionsOf(topics.values()), OffsetSpec.latest());
        lastAnswer = new TopicSnapshot(askedAtNanos, topics, ends);
        List<String> missing = subscription.pattern() != null && sources.isEmpty()
                ? List.of(subscription.pattern().toString())
                : subscription.topics().stream()
                        .filter(topic -> !topics.containsKey(topic))
                        .toList();
        if (commits != null) {
            sources.forEach(each -> GuardedGroups.tokenOf(commits.get(each)).ifPresent(guard::expect));
            Map<TopicPartition, Long> starts = AdminCalls.offsets(broker, sources, OffsetSpec.earliest());
            List<Partition> partitions = new ArrayList<>();
            sources.forEach(each -> partitions.add(progressOf(
                    each,
                    commitIn(topics.get(each.topic()), commits.get(each)),
                    Positions.offsetIn(starts, each),
                    Positions.offsetIn(ends, each))));
            missing.forEach(topic -> partitions.add(progressOf(new TopicPartition(topic, 0), null, 0, 0)));
            Reading before = reading;
            changedAt = before != null && before.partitions().equals(partitions) ? changedAt : askedAtNanos;
            reading = new Reading(askedAt, List.copyOf(partitions));
        }
        renewReplayOffsets(topics.keySet());
        report(missing);
    }

    /** A watermark must not pass a topic that it has not heard of, so then the topics are listed for every reading. */
    private List<String> namesIn(Admin broker) {
        TopicPattern pattern = subscription.pattern();
        if (pattern == null) {
            return subscription.topics();
        }
        if (progressWanted || System.nanoTime() - listingDue >= 0) {
            matching = pattern.topics(broker);
            listingDue = System.nanoTime() + LISTING.toNanos();
        }
        return matching;
    }

    private void report(List<String> missing) {
        long now = System.nanoTime();
        completeAt = missing.isEmpty() ? now : completeAt;
        // A hop's topic is being created by its writer, which says so if that fails.
        boolean awaited =
                subscription.spout().startsWith(Component.INTERNAL_PREFIX) && now - completeAt < HOP_CREATION.toNanos();
        if (missing.isEmpty() || awaited) {
            troubles.clear(this);
        } else if (subscription.pattern() != null) {
            troubles.raise(
                    this,
                    "'%s' waits for a topic that matches '%s'. Dead-letter, replay and hop topics never match"
                            .formatted(subscription.spout(), subscription.pattern()));
        } else {
            troubles.raise(this, "'" + subscription.spout() + "' waits for topics that do not exist: " + missing);
        }
    }

    private void renewReplayOffsets(Set<String> existing) {
        boolean mayHaveReplayed = subscription.groupId() != null
                && (subscription.replayTopic() == null || existing.contains(subscription.replayTopic()));
        if (System.nanoTime() - renewalDue >= 0) {
            renewalDue = System.nanoTime() + RENEWAL.toNanos();
            if (mayHaveReplayed) {
                renewReplayGroup.run();
            }
        }
    }

    private void describeReplayTopic(Admin broker, Map<String, TopicDescription> topics) {
        try {
            if (subscription.replayTopic() != null && System.nanoTime() - replayTopicDue >= 0) {
                topics.putAll(AdminCalls.describe(broker, List.of(subscription.replayTopic())));
            }
        } catch (TopicAuthorizationException e) {
            // An application that never replays needs no rights to the topic, and the broker logs each denial.
            replayTopicDue = System.nanoTime() + AFTER_DENIAL.toNanos();
        }
    }

    /** A commit to an earlier topic of the same name says nothing of this one. */
    private static @Nullable OffsetAndMetadata commitIn(
            @Nullable TopicDescription topic, @Nullable OffsetAndMetadata commit) {
        return topic == null || commit == null || TopicIdentity.of(topic).differsFrom(TopicIdentity.of(commit))
                ? null
                : commit;
    }

    static Partition progressOf(TopicPartition partition, @Nullable OffsetAndMetadata commit, long start, long end) {
        // Behind a commit that is past the end, the log has records that nobody has read.
        CommitPosition stored =
                commit == null || commit.offset() > end ? CommitPosition.at(start) : CommitPosition.of(commit);
        return new Partition(
                partition.toString(),
                Math.max(start, stored.offset()),
                end,
                stored.eventTime(),
                stored.lastDated(),
                stored.future());
    }

    @Override
    public void close() {
        closed = true;
        thread.interrupt();
        try {
            thread.join(PERIOD.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
