package dev.kedge.internal.state;

import dev.kedge.RetryLaterException;
import dev.kedge.internal.engine.BranchReplay;
import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.spi.Resets;
import dev.kedge.internal.spi.TroubleLog;
import dev.kedge.internal.state.Reset.Phase;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One replica's view of the stored {@link Reset}. During a run it holds the spouts, has the topology
 * restarted when the generations change, and takes the reset's steps. Thread-safe.
 */
public final class ResetWatch {
    static final Duration IDLE_PERIOD = Duration.ofSeconds(2);

    private static final Logger LOG = LoggerFactory.getLogger(ResetWatch.class);
    private static final Duration BUSY_PERIOD = Duration.ofMillis(500);
    private static final Duration LONG_HOLD = Duration.ofSeconds(30);
    private static final Duration ABANDONED_IS_NEWS = Duration.ofHours(1);

    private final Storage storage;
    private final Scheduler scheduler;
    private final VersionedRow<Reset> row;
    private final Runnable restart;
    private final TroubleLog failures = new TroubleLog();
    private final Scheduler.Job job = new RetriedJob("follow resets", failures, this::step);
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
    private final AtomicBoolean restarting = new AtomicBoolean();

    /** The greatest replay that a commit has named. */
    private final AtomicLong named = new AtomicLong();

    private volatile @Nullable View view;
    private volatile @Nullable ResetSteps steps;
    private volatile Scheduler.@Nullable Worker worker;
    private volatile boolean inRun;

    /**
     * The row as it was last read.
     *
     * @param branch null unless its spouts are held
     * @param forgotten a replay that commits named before this was read, and that the store does not know
     */
    private record View(@Nullable Reset reset, @Nullable Branch branch, long forgotten) {
        Generations generations() {
            return reset == null ? Generations.FIRST : reset.generations();
        }
    }

    /** Takes what stops the topology and starts it again. */
    public ResetWatch(Storage storage, Runnable restart) {
        this.storage = storage;
        this.scheduler = storage.scheduler();
        this.row = new VersionedRow<>(storage, "__reset", "", Reset.class, Reset.VERSION);
        this.restart = restart;
    }

    /** Has the storage use the stored generations, unless a run is using it. */
    public void refresh() {
        if (!inRun) {
            synchronized (this) {
                if (!inRun) {
                    read();
                    storage.use(view().generations());
                }
            }
        }
    }

    /** As {@link #refresh}, unless the store is down. A run that then has the wrong generations is restarted. */
    public void tryRefresh() {
        try {
            if (storage.store().schemaVersion() > 0) {
                refresh();
            }
        } catch (RetryLaterException e) {
            LOG.debug("The last reset could not be read", e);
        }
    }

    /** Fixes the generations for a run, until {@link #endRun}. */
    public synchronized void beginRun() {
        tryRefresh();
        storage.use(view().generations());
        inRun = true;
    }

    public void follow(ResetSteps ofRun) {
        Scheduler.Worker started = scheduler.worker("kedge-reset", job);
        steps = ofRun;
        worker = started;
        started.start();
    }

    public void endRun() {
        steps = null;
        listeners.clear();
        inRun = false;
        Optional.ofNullable(worker).ifPresent(Scheduler.Worker::stop);
    }

    private void wake() {
        Optional.ofNullable(worker).ifPresent(Scheduler.Worker::wake);
    }

    private View view() {
        View last = view;
        return last == null ? new View(null, null, BranchReplay.NO_ID) : last;
    }

    private synchronized VersionedRow.Read<Reset> read() {
        long asked = named.get();
        VersionedRow.Read<Reset> stored = row.read();
        Reset reset = stored.value();
        Reset before = view().reset();
        if (reset != null && view != null && (before == null || before.phase() != reset.phase())) {
            LOG.info(
                    "The reset of {} is {}{}",
                    reset.bolts(),
                    nameOf(reset.phase()),
                    reset.reason() == null ? "" : ": " + reset.reason());
        }
        storage.keepMarks(reset != null && !reset.phase().isOver());
        View last = view;
        view = new View(
                reset,
                reset == null || !reset.phase().holdsSpouts() ? null : new Branch(storage.topology(), reset.bolts()),
                reset == null || (reset.id() != asked && reset.generations().replay() < asked)
                        ? asked
                        : BranchReplay.NO_ID);
        if (last == null || !Objects.equals(last.reset(), reset)) {
            listeners.forEach(Runnable::run);
        }
        return stored;
    }

    private synchronized long step() {
        VersionedRow.Read<Reset> stored = read();
        if (!view().generations().equals(storage.generations())) {
            if (inRun && restarting.compareAndSet(false, true)) {
                new Restart().worker.start();
            }
            return BUSY_PERIOD.toNanos();
        }
        Reset reset = stored.value();
        ResetSteps ofRun = steps;
        if (reset == null || reset.phase().isOver() || ofRun == null) {
            return IDLE_PERIOD.toNanos();
        }
        Reset next = ofRun.step(reset);
        if (!next.equals(reset)) {
            row.replace(stored, next);
        }
        return next.equals(reset) && !ofRun.canGoOn() ? BUSY_PERIOD.toNanos() : 0;
    }

    /** Its thread keeps the JVM alive between the two runs. */
    private final class Restart implements Scheduler.Job {
        final Scheduler.Worker worker = scheduler.worker("kedge-reset-restart", this);
        private boolean begun;

        @Override
        public long runOnce() {
            // On a virtual clock, the drain runs every job that is due.
            if (!begun) {
                begun = true;
                try {
                    restart.run();
                    failures.clear(restarting);
                } catch (RuntimeException | Error e) {
                    failures.raiseWithTrace(restarting, "The topology could not be started again after a reset.", e);
                } finally {
                    restarting.set(false);
                    worker.stop();
                }
            }
            return Scheduler.NEVER;
        }

        @Override
        public boolean needsPlatformThread() {
            return true;
        }
    }

    /** Refuses while the last reset is under way, and says which generations are in force. */
    public synchronized Generations requireNone() {
        step();
        Reset last = read().value();
        if (last != null && !last.phase().isOver()) {
            throw new IllegalStateException(
                    "The reset of %s is still %s".formatted(last.bolts(), nameOf(last.phase())));
        }
        return view().generations();
    }

    /**
     * Stores a new reset.
     *
     * @param checked what {@link #requireNone} said
     * @param bolts stored names, upstream first
     * @param stateful the names of all the stateful bolts
     */
    public synchronized void order(Generations checked, long since, List<String> bolts, Set<String> stateful) {
        VersionedRow.Read<Reset> stored = read();
        Reset last = stored.value();
        long now = scheduler.currentTimeMillis();
        long id = Math.max(now, Math.max(named.get(), last == null ? 0 : last.id()) + 1);
        if ((last != null && !(last.phase().isOver() && last.generations().equals(checked)))
                || !row.replace(
                        stored,
                        new Reset(
                                Reset.VERSION,
                                id,
                                since,
                                bolts,
                                new Branch(storage.topology(), bolts).members(stateful),
                                Phase.STOPPING,
                                now,
                                List.of(),
                                checked,
                                null))) {
            throw new IllegalStateException("Another reset has just been ordered");
        }
        read();
        wake();
    }

    /** For a spout of the run that is being started. */
    public BranchReplay.Gate gateOf(String spout) {
        Generations ofRun = storage.generations();
        return new BranchReplay.Gate() {
            @Override
            public boolean isOpen() {
                View last = view;
                return last != null
                        && last.generations().replay() == ofRun.replay()
                        && (last.branch() == null || !last.branch().leadsTo(spout));
            }

            @Override
            public void whenChanged(Runnable action) {
                listeners.add(action);
            }

            @Override
            public boolean admits(long replay) {
                return (replay <= ofRun.replay() || isForgotten(replay)) && isOpen();
            }
        };
    }

    /** Whether a replay that a commit or a tuple names is one that the store has lost. If not, it may be so later. */
    public boolean isForgotten(long replay) {
        if (named.getAndAccumulate(replay, Math::max) < replay) {
            wake();
        }
        View last = view();
        return replay <= last.forgotten() && replay > last.generations().replay();
    }

    public Optional<Resets.Status> status() {
        ResetSteps ofRun = steps;
        return Optional.ofNullable(view().reset())
                .map(reset -> new Resets.Status(
                        Instant.ofEpochMilli(reset.id()),
                        Instant.ofEpochMilli(reset.since()),
                        reset.bolts().stream()
                                .map(storage.topology()::currentNameOf)
                                .toList(),
                        nameOf(reset.phase()),
                        ofRun == null ? 0 : ofRun.replayed(reset),
                        reset.records(),
                        reset.reason()));
    }

    public List<String> troubles() {
        Reset reset = view().reset();
        return Stream.concat(
                        failures.troubles().stream(), Stream.ofNullable(reset).flatMap(this::troublesOf))
                .toList();
    }

    private Stream<String> troublesOf(Reset reset) {
        long age = scheduler.currentTimeMillis() - reset.changedAt();
        if (reset.phase().holdsSpouts() && age > LONG_HOLD.toMillis()) {
            return Stream.of(
                    "The reset of %s has been %s for over %d s, and the spouts above take no records meanwhile."
                            .formatted(reset.bolts(), nameOf(reset.phase()), LONG_HOLD.toSeconds()));
        }
        return reset.phase() == Phase.ABANDONED && age < ABANDONED_IS_NEWS.toMillis()
                ? Stream.of("The reset of %s was abandoned, and changed nothing: %s."
                        .formatted(reset.bolts(), reset.reason()))
                : Stream.empty();
    }

    private static String nameOf(Phase phase) {
        return phase.name().toLowerCase(Locale.ROOT);
    }
}
