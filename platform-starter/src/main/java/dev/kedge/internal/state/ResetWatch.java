package dev.kedge.internal.state;

import dev.kedge.RetryLaterException;
import dev.kedge.internal.engine.Replay;
import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.spi.Resets;
import dev.kedge.internal.spi.TroubleLog;
import dev.kedge.internal.state.Reset.Phase;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One replica's view of the stored {@link Reset}, for as long as the application runs. It holds the spouts, has the
 * topology restarted when the generations change, and takes the reset's steps. Thread-safe.
 */
public final class ResetWatch implements AutoCloseable {
    static final Duration IDLE_PERIOD = Duration.ofSeconds(2);

    private static final Logger LOG = LoggerFactory.getLogger(ResetWatch.class);
    private static final Duration BUSY_PERIOD = Duration.ofMillis(500);
    private static final Duration LONG_HOLD = Duration.ofSeconds(30);
    private static final Duration ABANDONED_IS_NEWS = Duration.ofHours(1);

    private final Storage storage;
    private final Scheduler scheduler;
    private final VersionedRow<Reset> row;
    private final Consumer<Runnable> restartAround;
    private final TroubleLog failures = new TroubleLog();
    private final Scheduler.Worker worker;
    private final Scheduler.Pool restarts;
    private final AtomicBoolean restarting = new AtomicBoolean();

    /** The greatest replay that a commit has named. */
    private final AtomicLong named = new AtomicLong();

    private volatile @Nullable View view;
    private volatile @Nullable ResetSteps steps;

    /** @param forgotten a replay that commits named before this was read, and that the store does not know */
    private record View(@Nullable Reset reset, @Nullable Branch branch, long forgotten) {
        Generations generations() {
            return reset == null ? Generations.FIRST : reset.generations();
        }
    }

    /** @param restartAround makes a change while the topology is stopped */
    public ResetWatch(Storage storage, Consumer<Runnable> restartAround) {
        this.storage = storage;
        this.scheduler = storage.scheduler();
        this.row = new VersionedRow<>(storage, "__reset", "", Reset.class, Reset.VERSION);
        this.restartAround = restartAround;
        this.restarts = scheduler.pool("kedge-reset-restart");
        this.worker = scheduler.worker("kedge-reset", new RetriedJob("follow resets", failures, this::follow));
    }

    /** Comes before the first run, which so needs no restart unless the store is down. */
    public void start() {
        try {
            if (storage.store().schemaVersion() > 0) {
                read();
                storage.use(view().generations());
            }
        } catch (RetryLaterException e) {
            LOG.debug("The last reset is not known yet", e);
        }
        worker.start();
    }

    /** @param ofRun null when the run has ended */
    public void stepWith(@Nullable ResetSteps ofRun) {
        steps = ofRun;
        worker.wake();
    }

    private View view() {
        View last = view;
        return last == null ? new View(null, null, Replay.NO_ID) : last;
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
        view = new View(
                reset,
                reset == null || !reset.phase().holdsSpouts() ? null : new Branch(storage.topology(), reset.bolts()),
                reset == null || reset.id() < asked ? asked : Replay.NO_ID);
        return stored;
    }

    private synchronized long follow() {
        VersionedRow.Read<Reset> stored = read();
        Generations wanted = view().generations();
        if (!wanted.equals(storage.generations())) {
            if (restarting.compareAndSet(false, true)) {
                restarts.execute(() -> restartWith(wanted));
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

    private void restartWith(Generations wanted) {
        try {
            restartAround.accept(() -> storage.use(wanted));
            failures.clear(restarting);
        } catch (RuntimeException | Error e) {
            failures.raiseWithTrace(restarting, "The topology could not be started again after a reset.", e);
        } finally {
            restarting.set(false);
            worker.wake();
        }
    }

    /** Refuses while the last reset is under way, and says which generations are in force. */
    public synchronized Generations requireNone() {
        follow();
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
     */
    public synchronized void order(Generations checked, long since, List<String> bolts) {
        VersionedRow.Read<Reset> stored = read();
        Reset last = stored.value();
        long now = scheduler.currentTimeMillis();
        long id = Math.max(now, Math.max(named.get(), last == null ? 0 : last.id()) + 1);
        if ((last != null && !(last.phase().isOver() && last.generations().equals(checked)))
                || !row.replace(
                        stored,
                        new Reset(Reset.VERSION, id, since, bolts, Phase.STOPPING, now, List.of(), checked, null))) {
            throw new IllegalStateException("Another reset has just been ordered");
        }
        read();
        worker.wake();
    }

    /** For a spout of the run that is being started. */
    public Replay.Gate gateOf(String spout) {
        Generations ofRun = storage.generations();
        return new Replay.Gate() {
            @Override
            public boolean isOpen() {
                View last = view;
                return last != null
                        && last.generations().replay() == ofRun.replay()
                        && (last.branch() == null || !last.branch().leadsTo(spout));
            }

            @Override
            public boolean admits(long replay) {
                if (named.getAndAccumulate(replay, Math::max) < replay) {
                    worker.wake();
                }
                return isOpen() && replay <= Math.max(ofRun.replay(), view().forgotten());
            }
        };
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

    @Override
    public void close() {
        worker.stop();
        restarts.shutDown();
    }
}
