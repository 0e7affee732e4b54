package dev.kedge.internal.kafka;

import dev.kedge.internal.engine.BrokerStatus;
import dev.kedge.internal.engine.CommitGuard;
import dev.kedge.internal.engine.Intake;
import dev.kedge.internal.engine.Progress;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.NoOffsetForPartitionException;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;

/**
 * The thread that owns a spout task's consumer. It runs none of the application's components and waits for them only
 * briefly, so the group hears from it however slow they are. A consumer that fails is replaced.
 */
final class PollLoop implements KafkaFeed.Poller {

    private static final Duration FIRST_SURVEY = Duration.ofSeconds(2);
    private static final Duration IDLE = Duration.ofMillis(100);
    private static final Duration FIRST_BACKOFF = Duration.ofSeconds(1);
    private static final Duration LONGEST_BACKOFF = Duration.ofSeconds(16);
    private static final Duration CLOSE = Duration.ofSeconds(2);
    private static final Duration STOP = Duration.ofSeconds(6);

    private final Subscription subscription;
    private final CommitGuard guard;
    private final int task;
    private final Clients clients;
    private final KafkaSettings settings;
    private final Surveyor surveyor;
    private final TroubleLog troubles;
    private final LongAdder lostOffsets;
    private final Claims claims = new Claims();
    private volatile @Nullable Thread thread;
    private volatile boolean stopping;
    private Duration backoff = FIRST_BACKOFF;
    private long connectedAt;

    PollLoop(
            Subscription subscription,
            CommitGuard guard,
            int task,
            Clients clients,
            KafkaSettings settings,
            Surveyor surveyor,
            TroubleLog troubles,
            LongAdder lostOffsets) {
        this.subscription = subscription;
        this.guard = guard;
        this.task = task;
        this.clients = clients;
        this.settings = settings;
        this.surveyor = surveyor;
        this.troubles = troubles;
        this.lostOffsets = lostOffsets;
    }

    Claims claims() {
        return claims;
    }

    @Override
    public void start(Intake<?> intake) {
        Thread own = new Thread(() -> run(intake), "kedge-" + subscription.spout() + "-" + task + "-poll");
        own.setDaemon(true);
        thread = own;
        claims.connect(intake::wake, own);
        surveyor.start();
        own.start();
    }

    @Override
    public void stop() {
        stopping = true;
        claims.wakePoller();
        try {
            Objects.requireNonNull(thread).join(STOP.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public Progress progress() {
        return surveyor;
    }

    private void run(Intake<?> intake) {
        // Knowing at once whether there is a replay topic saves a second rebalance.
        surveyor.awaitFirst(FIRST_SURVEY, () -> stopping);
        while (!stopping) {
            if (!guard.isOpen()) {
                // It stays out of the group, whose offsets can be rewound only while it is empty.
                claims.await(() -> stopping, IDLE);
                continue;
            }
            try {
                consume(intake);
            } catch (FencedInstanceIdException | Error e) {
                intake.crash(e);
                return;
            } catch (RuntimeException e) {
                troubles.raise(this, "'" + subscription.spout() + "' cannot read " + subscription.topics(), e);
                claims.await(() -> stopping, backoff);
                backoff = backoff.compareTo(LONGEST_BACKOFF) < 0 ? backoff.multipliedBy(2) : backoff;
            }
        }
    }

    private void consume(Intake<?> intake) {
        connectedAt = System.nanoTime();
        PollCap cap = new PollCap(ReadAhead.limitOf(settings));
        Consumer<byte[], byte[]> consumer = clients.spoutConsumer(subscription, task, cap);
        Commits commits = new Commits(consumer, guard, subscription.spout(), settings.commitInterval(), troubles);
        try {
            Positions positions = new Positions(
                    consumer,
                    subscription,
                    guard,
                    claims,
                    surveyor.catalog(),
                    clients.offsetReset(subscription),
                    lostOffsets);
            Membership membership = subscription.groupId() == null
                    ? new BroadcastMembership(consumer, subscription, task, claims, positions, intake::caughtUp)
                    : new GroupMembership(
                            consumer, subscription, claims, positions, commits, revokeTimeout(), () -> stopping);
            try {
                pollUntilStopped(membership, positions, new ReadAhead(consumer, cap, claims, settings));
            } finally {
                membership.leave();
            }
        } finally {
            claims.end(List.copyOf(claims.all()));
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
        while (!stopping && guard.isOpen()) {
            Survey survey = surveyor.lastAnswer();
            if (survey != null && survey.askedAt() != followed) {
                positions.follow(survey);
                followed = survey.askedAt();
            }
            boolean polling = true;
            try {
                polling = membership.tend(survey);
                positions.place();
            } catch (RetriableException e) {
                // The surveyor reports a broker that does not answer. The group must be polled meanwhile.
            }
            if (polling) {
                poll(positions, readAhead);
            } else {
                claims.await(() -> stopping, IDLE);
            }
        }
    }

    private void poll(Positions positions, ReadAhead readAhead) {
        try {
            readAhead.poll();
            // A member may have no partitions to prove itself on.
            if (!claims.all().isEmpty() || System.nanoTime() - connectedAt > LONGEST_BACKOFF.toNanos()) {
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

    /** Any thread. */
    List<BrokerStatus.Partition> partitions() {
        Survey survey = surveyor.lastAnswer();
        return claims.all().stream().map(claim -> statusOf(claim, survey)).toList();
    }

    private BrokerStatus.Partition statusOf(Claim claim, @Nullable Survey survey) {
        Checkpoint confirmed = subscription.groupId() == null ? claim.reached : claim.committed;
        long committed = confirmed == null ? claim.start : confirmed.offset();
        long end = Math.max(claim.fetchedTo, survey == null ? 0 : survey.ends().getOrDefault(claim.partition, 0L));
        KafkaMessage holding = claim.holding;
        return new BrokerStatus.Partition(
                subscription.spout(),
                task,
                claim.partition.topic(),
                claim.partition.partition(),
                committed,
                Math.max(0, end - committed),
                holding == null ? null : holding.origin(subscription.spout()),
                claim.full,
                claim.blocked);
    }
}
