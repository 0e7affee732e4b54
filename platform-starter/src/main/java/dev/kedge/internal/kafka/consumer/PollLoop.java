package dev.kedge.internal.kafka.consumer;

import dev.kedge.internal.engine.BranchReplay;
import dev.kedge.internal.engine.Intake;
import dev.kedge.internal.engine.Progress;
import dev.kedge.internal.kafka.Clients;
import dev.kedge.internal.kafka.KafkaSettings;
import dev.kedge.internal.kafka.Subscription;
import dev.kedge.internal.spi.BrokerStatus;
import dev.kedge.internal.spi.CommitGuard;
import dev.kedge.internal.spi.TroubleLog;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.NoOffsetForPartitionException;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;

/**
 * The thread that owns a spout task's consumer. It runs none of the application's components and waits for them only
 * briefly, so the group hears from it however slow they are. A consumer that fails is replaced.
 */
public final class PollLoop implements KafkaFeed.Poller {

    private static final Duration FIRST_SNAPSHOT = Duration.ofSeconds(2);
    private static final Duration IDLE = Duration.ofMillis(100);
    private static final Duration FIRST_BACKOFF = Duration.ofSeconds(1);
    private static final Duration LONGEST_BACKOFF = Duration.ofSeconds(16);
    private static final Duration CLOSE = Duration.ofSeconds(2);
    private static final Duration STOP = Duration.ofSeconds(6);

    private final Subscription subscription;
    private final CommitGuard guard;
    private final int task;
    private final Runnable beforeJoining;
    private final Clients clients;
    private final KafkaSettings settings;
    private final TopicMonitor monitor;
    private final TroubleLog troubles;
    private final LongAdder lostOffsets;
    private final AssignedPartitions assignments = new AssignedPartitions();
    private volatile @Nullable Thread thread;
    private volatile BranchReplay.Gate gate = BranchReplay.Gate.OPEN;
    private volatile boolean stopping;
    private volatile String memberId = "";
    private Duration backoff = FIRST_BACKOFF;
    private long connectedAt;

    public PollLoop(
            Subscription subscription,
            CommitGuard guard,
            int task,
            Runnable beforeJoining,
            Clients clients,
            KafkaSettings settings,
            TopicMonitor monitor,
            TroubleLog troubles,
            LongAdder lostOffsets) {
        this.subscription = subscription;
        this.guard = guard;
        this.task = task;
        this.beforeJoining = beforeJoining;
        this.clients = clients;
        this.settings = settings;
        this.monitor = monitor;
        this.troubles = troubles;
        this.lostOffsets = lostOffsets;
    }

    public AssignedPartitions assignments() {
        return assignments;
    }

    @Override
    public void obey(BranchReplay.Gate given) {
        gate = given;
    }

    private boolean mayRead() {
        return guard.isOpen() && gate.isOpen();
    }

    @Override
    public void start(Intake<?> intake) {
        Thread own = new Thread(() -> run(intake), "kedge-" + subscription.spout() + "-" + task + "-poll");
        own.setDaemon(true);
        thread = own;
        assignments.connect(intake::wake, own);
        monitor.start();
        own.start();
    }

    @Override
    public void stop() {
        stopping = true;
        assignments.wakePoller();
        try {
            Objects.requireNonNull(thread).join(STOP.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public Progress progress() {
        return monitor;
    }

    private void run(Intake<?> intake) {
        // Knowing at once whether there is a replay topic saves a second rebalance.
        monitor.awaitFirst(FIRST_SNAPSHOT, () -> stopping);
        while (!stopping) {
            if (!mayRead()) {
                // It stays out of the group, whose offsets can be rewound only while it is empty.
                assignments.await(() -> stopping, IDLE);
                continue;
            }
            try {
                beforeJoining.run();
                consume(intake);
            } catch (FencedInstanceIdException | Error e) {
                intake.crash(e);
                return;
            } catch (RuntimeException e) {
                troubles.raise(this, "'" + subscription.spout() + "' cannot read " + subscription.describe(), e);
                assignments.await(() -> stopping, backoff);
                backoff = backoff.compareTo(LONGEST_BACKOFF) < 0 ? backoff.multipliedBy(2) : backoff;
            }
        }
    }

    private void consume(Intake<?> intake) {
        connectedAt = System.nanoTime();
        PollCap cap = new PollCap(ReadAhead.limitOf(settings));
        Consumer<byte[], byte[]> consumer = clients.spoutConsumer(subscription, task, cap);
        OffsetCommitter commits =
                new OffsetCommitter(consumer, guard, subscription.spout(), settings.commitInterval(), troubles);
        try {
            Positions positions = new Positions(
                    consumer,
                    subscription,
                    guard,
                    assignments,
                    monitor.catalog(),
                    clients.offsetReset(subscription),
                    lostOffsets);
            Membership membership = subscription.groupId() == null
                    ? new BroadcastMembership(consumer, subscription, task, assignments, positions, intake)
                    : new GroupMembership(
                            consumer,
                            subscription,
                            assignments,
                            positions,
                            commits,
                            revokeTimeout(),
                            () -> stopping,
                            id -> memberId = id);
            try {
                pollUntilStopped(membership, positions, new ReadAhead(consumer, cap, assignments, settings));
            } finally {
                membership.leave();
            }
        } finally {
            assignments.end(List.copyOf(assignments.all()));
            try {
                consumer.close(CloseOptions.timeout(CLOSE));
            } finally {
                troubles.clear(commits);
            }
        }
    }

    /** A member that drains for longer than {@code max.poll.interval.ms} is thrown out, and can commit nothing. */
    private Duration revokeTimeout() {
        return Collections.min(List.of(
                settings.revokeTimeout(), clients.maxPollInterval(subscription).dividedBy(2)));
    }

    private void pollUntilStopped(Membership membership, Positions positions, ReadAhead readAhead) {
        long followed = 0;
        while (!stopping && mayRead()) {
            TopicSnapshot snapshot = monitor.lastAnswer();
            if (snapshot != null && snapshot.askedAt() != followed) {
                positions.follow(snapshot);
                followed = snapshot.askedAt();
            }
            boolean polling = true;
            try {
                polling = membership.subscribeAndCommit(snapshot);
                positions.seekNewPartitions(gate);
            } catch (RetriableException e) {
                // The monitor reports a broker that does not answer. The group must be polled meanwhile.
            }
            if (polling) {
                poll(positions, readAhead);
            } else {
                assignments.await(() -> stopping, IDLE);
            }
        }
    }

    private void poll(Positions positions, ReadAhead readAhead) {
        try {
            readAhead.poll();
            // A member may have no partitions to prove itself on.
            if (!assignments.all().isEmpty() || System.nanoTime() - connectedAt > LONGEST_BACKOFF.toNanos()) {
                troubles.clear(this);
                backoff = FIRST_BACKOFF;
            }
        } catch (NoOffsetForPartitionException e) {
            // It has just been assigned, and is placed before the next poll.
        } catch (OffsetOutOfRangeException e) {
            try {
                positions.recover(e);
            } catch (RetriableException again) {
                // The next fetch fails in the same way.
            }
        }
    }

    /** Whether its consumer last had this id in its group. Any thread. */
    public boolean isMember(String id) {
        return memberId.equals(id);
    }

    /** Any thread. */
    public List<BrokerStatus.Partition> partitions() {
        TopicSnapshot snapshot = monitor.lastAnswer();
        Map<TopicPartition, Long> ends = snapshot == null ? Map.of() : snapshot.ends();
        return assignments.all().stream()
                .map(each -> each.status(subscription, task, ends.getOrDefault(each.partition, 0L)))
                .toList();
    }
}
