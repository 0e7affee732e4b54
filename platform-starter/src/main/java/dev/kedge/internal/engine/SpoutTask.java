package dev.kedge.internal.engine;

import dev.kedge.Origin;
import dev.kedge.internal.scheduler.Scheduler;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A task of a spout. It polls its feed and launches a tree for each message; {@link TreeOutcomes} follows them from there. */
final class SpoutTask<M> extends Task implements Intake<M> {
    private final Feed<M> feed;
    private final RetryRules retry;
    private final boolean hasReader;
    private final SplittableRandom random;
    private final TreeSampler sampler;
    private final TreeOutcomes<M> trees;
    private final SpoutPressure pressure;

    /** The roots that wait for the spout's reader. */
    private final Deque<Envelope> unread = new ArrayDeque<>();

    private final Supplier<@Nullable Envelope> inbox = unread::poll;
    private final AtomicBoolean closed = new AtomicBoolean();

    /** A new one for each poll is young, which makes writing to it cheap. */
    private Emission root = new Emission();

    private volatile boolean opened;
    private int allowance;
    private long now;

    /** The event time that a new tree starts with. */
    private long admittedAt;

    private boolean heldBack;
    private long pollDue;
    private int pollFailures;
    private volatile boolean drainSeen;

    SpoutTask(TaskEnvironment environment, TaskChain chain, Observer observer, TaskFactory.OfSpout<M> parts) {
        super(environment, chain, observer, portsOf(environment, parts.reader()));
        this.feed = parts.feed();
        this.retry = parts.retry();
        this.hasReader = parts.reader() != null;
        this.random = environment.scheduler().newRandom();
        this.sampler = new TreeSampler(environment.component(), observer);
        this.trees = new TreeOutcomes<>(environment, parts, sampler, timers, this::post, chain::wake);
        this.pressure = environment.run().pressureOf(environment.component());
    }

    private static List<Port> portsOf(TaskEnvironment environment, @Nullable Handler reader) {
        return reader == null ? List.of() : List.of(new Port(environment, null, List.of(reader), 0));
    }

    @Override
    int work(int limit, long passStart) {
        now = passStart;
        if (!opened) {
            opened = true;
            feed.open(this);
        }
        boolean draining = environment.run().isDraining();
        int steps = Math.max(trees.closeCompleted(now) ? 1 : 0, launchReplays(limit));
        allowance = isHalted() || router.backlog() > 0
                ? 0
                : Math.min(limit - unread.size(), environment.limits().maxPending() - trees.size());
        int allowed = allowance;
        if (pollFailures == 0 || now >= pollDue) {
            poll();
        }
        steps = Math.max(steps, allowed - allowance);
        allowance = 0;
        drainSeen = draining;
        reportPressure();
        return hasReader ? Math.max(steps, dispatcher.run(inbox, limit, now)) : steps;
    }

    private void reportPressure() {
        int open = trees.size();
        if (heldBack != (open >= environment.limits().maxPending() || (open > 0 && feed.isHeldBack()))) {
            heldBack = !heldBack;
            pressure.change(heldBack);
        }
    }

    private void poll() {
        admittedAt = environment.definition().timeField() == null
                ? environment.scheduler().currentTimeMillis()
                : Feed.NO_TIME;
        root = new Emission();
        boolean hadRoom = room() > 0;
        try {
            long delay = feed.poll();
            pollDue = delay >= Scheduler.NEVER - now ? Scheduler.NEVER : now + delay;
            pollFailures = 0;
            // With no room, the feed has not been asked for a message, so it has not shown that it has recovered.
            if (hadRoom) {
                environment.stats().pollSucceeded();
            }
        } catch (Throwable e) {
            environment.stats().pollFailed(e);
            pollDue = environment.now() + retry.delay(++pollFailures, random);
            environment
                    .log()
                    .warn(
                            "poll",
                            Failure.unlessOutOfMemory(e),
                            () -> environment + " failed to get its next message; it will try again");
        }
    }

    @Override
    public int room() {
        return pass.isCutShort() ? 0 : Math.max(0, allowance);
    }

    @Override
    public void admit(M message, @Nullable Object orderKey) {
        allowance--;
        launch(trees.open(message, null, now, admittedAt), orderKey);
    }

    @Override
    public void emit(M message, Object value) {
        router.stream(0).check(value);
        allowance--;
        launch(trees.open(message, value, now, admittedAt), null);
    }

    @Override
    public void emitUntracked(Object value) {
        allowance--;
        dispatcher.callWithoutInput().emit(0, value);
    }

    private void launch(Tree tree, @Nullable Object orderKey) {
        Object value = tree.value;
        Baggage baggage = sampler.baggageOf(tree).inReplay(feed.replayOf(trees.messageOf(tree)));
        if (value == null) {
            Envelope envelope = Envelope.root(tree, tree, orderKey, baggage, tree.message);
            envelope.assignEdgeId(random.nextLong() | 1);
            tree.begin(envelope.edgeId());
            unread.add(envelope);
            return;
        }
        try {
            root.asRootOf(tree, value, baggage);
            router.sendRoot(tree, root);
        } catch (Throwable e) {
            trees.unroutable(tree, Failure.unlessOutOfMemory(e));
        }
    }

    /** A replay waits until the receivers have room, so that replays cannot pile up in front of a blocked bolt. */
    private int launchReplays(int limit) {
        int launched = 0;
        for (Tree replay;
                launched < limit && router.backlog() == 0 && (replay = trees.nextReplay()) != null;
                launched++) {
            if (replay.isLive()) {
                launch(replay, null);
            }
        }
        return launched;
    }

    @Override
    public void revoke(Predicate<M> which) {
        if (trees.revoke(which)) {
            unread.removeIf(envelope -> !envelope.isLive());
            environment.run().sweep();
        }
    }

    @Override
    public void caughtUp() {
        environment.run().caughtUp(environment.component(), environment.task());
    }

    @Override
    public void lacksTopic() {
        environment.run().holdOnlyRelated(environment.topology(), environment.component(), environment.task());
    }

    @Override
    public boolean isHalted() {
        return environment.run().isHalted(environment.definition());
    }

    @Override
    public void crash(Throwable cause) {
        die(cause);
    }

    @Override
    public void finish() {
        if (opened) {
            trees.closeCompleted(environment.now());
        }
        openTrees().forEach(Tree::end);
        closeFeed();
    }

    /** Any thread. */
    void closeFeed() {
        if (opened && closed.compareAndSet(false, true)) {
            try {
                feed.close();
            } catch (RuntimeException e) {
                environment.log().warn("close", e, () -> environment + " failed to close");
            }
        }
    }

    /** As {@link TreeOutcomes#giveUp}. */
    boolean giveUp(Origin record) {
        return trees.giveUp(record);
    }

    /** Any thread. */
    List<Tree> openTrees() {
        return trees.snapshot();
    }

    @Override
    long nextDue() {
        return hasReader ? Math.min(pollDue, super.nextDue()) : pollDue;
    }

    @Override
    boolean isEmpty() {
        return trees.size() == 0;
    }

    @Override
    boolean isQuiet() {
        return drainSeen && super.isQuiet();
    }

    @Override
    public int queued() {
        return Math.max(0, unread.size()) + dispatcher.unfinished();
    }

    @Override
    public int pending() {
        return trees.size();
    }

    @Override
    public long oldestNanos() {
        long time = environment.now();
        return time - openTrees().stream().mapToLong(tree -> tree.firstRead).reduce(time, Math::min);
    }

    @Override
    public List<TaskStats.OpenRecord> openRecords() {
        List<Tree> open = openTrees();
        long time = environment.now();
        return open.stream()
                .map(tree -> new TaskStats.OpenRecord(
                        tree.origin(), Duration.ofNanos(time - tree.firstRead), tree.lastFailure()))
                .toList();
    }
}
