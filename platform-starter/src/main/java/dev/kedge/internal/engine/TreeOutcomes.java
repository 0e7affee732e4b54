package dev.kedge.internal.engine;

import dev.kedge.NonRetryableException;
import dev.kedge.Origin;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A spout task's open trees, and the only judge of how each ends: acked, replayed, dead-lettered or revoked. The task's
 * thread owns it. Other threads report to it, and a report about a tree that is no longer open is ignored.
 */
final class TreeOutcomes<M> implements Tree.Owner {
    private final TaskEnvironment task;
    private final Feed<M> feed;
    private final RetryRules retry;
    private final TreeSampler sampler;
    private final Timers timers;
    private final Executor taskThread;
    private final SplittableRandom jitter;
    private final boolean hasTimeField;
    private final Slots<Tree> open = new Slots<>();

    /** Trees whose XOR has reached zero. They are bounded by the number that are open. */
    private final Mailbox<Tree> completed;

    /** Replays whose backoff is over. */
    private final Deque<Tree> replays = new ArrayDeque<>();

    /** The trees whose dead letter is not yet confirmed. */
    private final Set<Tree> deadLettering = new HashSet<>();

    private long admitted;

    TreeOutcomes(
            TaskEnvironment task,
            TaskFactory.OfSpout<M> parts,
            TreeSampler sampler,
            Timers timers,
            Executor taskThread,
            Runnable wakeTask) {
        this.task = task;
        this.feed = parts.feed();
        this.retry = parts.retry();
        this.sampler = sampler;
        this.timers = timers;
        this.taskThread = taskThread;
        this.jitter = task.scheduler().newRandom();
        this.hasTimeField = task.definition().timeField() != null;
        this.completed = new Mailbox<>(Integer.MAX_VALUE, wakeTask);
    }

    Tree open(M message, @Nullable Object value, long now, long eventTime) {
        Tree tree = new Tree(this, message, value, admitted++, now, eventTime);
        tree.moveTo(open.add(tree));
        sampler.opened(tree);
        return tree;
    }

    /** Closes the trees whose XOR has reached zero, and returns whether there were any. */
    boolean closeCompleted(long now) {
        boolean any = false;
        for (Tree tree = completed.take(); tree != null; tree = completed.take()) {
            any = true;
            if (!open.holds(tree.slot(), tree) || !tree.isLive()) {
                continue;
            }
            Failure givenUp = tree.givenUpFor();
            if (givenUp == null) {
                sampler.completed(tree, now);
                finish(tree, TaskStats.Outcome.ACKED);
            } else {
                deadLetter(tree, givenUp);
            }
        }
        return any;
    }

    private void finish(Tree tree, TaskStats.Outcome outcome) {
        open.remove(tree.slot());
        task.stats().countTree(outcome);
        sampler.ended(tree, outcome);
        try {
            feed.finished(
                    messageOf(tree),
                    hasTimeField || !feed.keepsTime() ? tree.time() : timestampOf(tree),
                    outcome == TaskStats.Outcome.DEAD_LETTERED);
        } catch (RuntimeException e) {
            task.log().warn("finished", e, () -> task + " failed while it was told of an ack");
        }
    }

    /** Closes trees without an outcome, and says whether there were any. A dead letter's answer may then never come. */
    boolean revoke(Predicate<M> which) {
        List<Tree> revoked = open.snapshot().stream()
                .filter(tree -> which.test(messageOf(tree)))
                // Newest first, or a task could drop a key's tuple and then still take the next one.
                .sorted(Comparator.<Tree>comparingLong(tree -> tree.sequence).reversed())
                .toList();
        for (Tree tree : revoked) {
            tree.end();
            open.remove(tree.slot());
            deadLettering.remove(tree);
        }
        replays.removeIf(tree -> !tree.isLive());
        return !revoked.isEmpty();
    }

    @Override
    public void replay(Tree tree, RetryRules.Tally tally, Failure failure, long due) {
        taskThread.execute(() -> {
            if (open.holds(tree.slot(), tree) && !deadLettering.contains(tree)) {
                task.stats()
                        .countTree(
                                failure.reason() == Failure.Reason.TIMEOUT
                                        ? TaskStats.Outcome.TIMED_OUT
                                        : TaskStats.Outcome.FAILED);
                Tree successor = tree.successor(tally, failure);
                successor.moveTo(tree.slot());
                open.replace(tree.slot(), successor);
                timers.at(due, () -> replays.add(successor));
            }
        });
    }

    @Nullable
    Tree nextReplay() {
        return replays.poll();
    }

    /** A root that the feed emitted could not be routed. It has no lane to wait in, so its retry is a replay. */
    void unroutable(Tree tree, Throwable cause) {
        long now = task.now();
        RetryRules.Kind kind = retry.classify(cause);
        RetryRules.Tally tally = tree.replays().plus(kind, now);
        Failure failure = ownFailure(tally.failures(), Failure.Reason.EXCEPTION, cause);
        task.stats().inputs().get(0).countFailure(Failure.Reason.EXCEPTION);
        if (retry.allowsRetry(tally, kind, now)) {
            task.log().failed(failure, tree, "it cannot be routed, and will be replayed");
            tree.end();
            replay(tree, tally, failure, now + retry.delay(tally.failures(), jitter));
        } else {
            task.log().failed(failure, tree, "it cannot be routed, so it is given up");
            // The feed hears of it only after the call in which it emitted has returned.
            taskThread.execute(() -> deadLetter(tree, failure));
        }
    }

    /**
     * Dead-letters a record at an operator's word, and returns whether it is open here. A tree that came over a hop is
     * known both by the hop's record and by those that it descends from. Any thread.
     */
    boolean giveUp(Origin record) {
        boolean found = open.snapshot().stream()
                .anyMatch(tree -> tree.origin().equals(record) || tree.origins().contains(record));
        if (found) {
            taskThread.execute(() -> {
                List<Tree> trees = open.snapshot();
                // The tuples that share a hop's record have nothing else in common, and the oldest holds the commit.
                trees.stream()
                        .filter(tree -> tree.origin().equals(record))
                        .min(Comparator.comparingLong(tree -> tree.sequence))
                        .ifPresent(this::giveUp);
                trees.stream().filter(tree -> tree.origins().contains(record)).forEach(this::giveUp);
                task.run().sweep();
            });
        }
        return found;
    }

    private void giveUp(Tree tree) {
        Throwable cause = new NonRetryableException("An operator gave up on the record");
        deadLetter(tree, Objects.requireNonNullElse(tree.lastFailure(), ownFailure(1, Failure.Reason.EXPLICIT, cause)));
    }

    /** Ends the tree, but keeps its place until the dead letter is confirmed. */
    private void deadLetter(Tree tree, Failure failure) {
        if (open.holds(tree.slot(), tree) && deadLettering.add(tree)) {
            tree.end();
            tree.giveUp(failure);
            writeDeadLetter(tree, failure, 1);
        }
    }

    private void writeDeadLetter(Tree tree, Failure failure, int attempt) {
        // A letter that is sent as the run stops could not be confirmed, so the next run would repeat it.
        if (!open.holds(tree.slot(), tree) || task.run().isStopped()) {
            return;
        }
        CompletionStage<?> confirmation;
        try {
            confirmation = feed.deadLetter(messageOf(tree), failure);
        } catch (RuntimeException e) {
            confirmation = CompletableFuture.failedStage(e);
        }
        confirmation.whenComplete((result, e) -> taskThread.execute(() -> {
            if (e == null) {
                if (deadLettering.remove(tree)) {
                    finish(tree, TaskStats.Outcome.DEAD_LETTERED);
                }
                return;
            }
            Throwable cause = Failure.unwrapped(e);
            tree.note(ownFailure(attempt, Failure.Reason.EXCEPTION, cause));
            task.log()
                    .warn(
                            "dead letter",
                            cause,
                            () -> "The dead letter of %s could not be written; the record stays uncommitted until it is"
                                    .formatted(FailureLog.describe(tree.origins())));
            timers.at(task.now() + retry.delay(attempt, jitter), () -> writeDeadLetter(tree, failure, attempt + 1));
        }));
    }

    private Failure ownFailure(int attempt, Failure.Reason reason, Throwable cause) {
        return new Failure(task.component(), task.task(), null, attempt, reason, cause);
    }

    /** Other threads may read it, inexactly. */
    int size() {
        return open.size();
    }

    /** Any thread. */
    List<Tree> snapshot() {
        return open.snapshot();
    }

    @Override
    public Mailbox<Tree> completed() {
        return completed;
    }

    @Override
    public String idOf(Tree tree) {
        return feed.id(messageOf(tree));
    }

    @Override
    public Origin originOf(Tree tree) {
        return feed.origin(messageOf(tree), tree.sequence);
    }

    @Override
    public List<Origin> originsOf(Tree tree) {
        return feed.origins(messageOf(tree), tree.sequence);
    }

    @Override
    public int sourceTaskOf(Tree tree) {
        return feed.sourceTask(messageOf(tree));
    }

    @Override
    public long eventTimeOf(Tree tree) {
        feed.requireTimestamp(messageOf(tree));
        return timestampOf(tree);
    }

    private long timestampOf(Tree tree) {
        long timestamp = feed.timestamp(messageOf(tree));
        return timestamp == Feed.NO_TIME ? tree.time() : timestamp;
    }

    @SuppressWarnings("unchecked") // Only open makes this task's trees.
    M messageOf(Tree tree) {
        return (M) tree.message;
    }
}
