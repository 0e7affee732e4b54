package dev.kedge.internal.window;

import dev.kedge.internal.engine.Feed;
import dev.kedge.internal.engine.Progress;
import dev.kedge.internal.engine.Step;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.spi.DeadLetterPublisher;
import dev.kedge.internal.spi.InTransit;
import dev.kedge.internal.spi.TroubleLog;
import dev.kedge.internal.state.MarkRetention;
import dev.kedge.internal.state.RecentTrouble;
import dev.kedge.internal.state.RetriedJob;
import dev.kedge.internal.state.Storage;
import dev.kedge.internal.state.Sweeper;
import dev.kedge.internal.state.Times;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** The {@link TimerService}s of one run, each wired to the spouts and the bolts that its time depends on. */
public final class TimerServices implements AutoCloseable {

    private static final Duration CLOSING = Duration.ofSeconds(2);

    /** How much longer than the idle timeout a watermark may stand still before health says so. */
    private static final Duration STALL = Duration.ofMinutes(1);

    private final Storage storage;
    private final Topology declared;
    private final List<StatefulBolt> bolts;
    private final Context around;
    private final Map<String, SpoutProgress> spouts = new HashMap<>();
    private final Map<String, DueFeed> dueFeeds = new HashMap<>();
    private final Map<String, Watermark> watermarks = new HashMap<>();
    private final List<EventClock> clocks = new ArrayList<>();
    private final List<StallDetector> stalls = new ArrayList<>();
    private final List<RecentTrouble> sharedSources = new ArrayList<>();

    /** The spouts whose progress is known only in this replica. */
    private final Set<String> sources = ConcurrentHashMap.newKeySet();

    private final Map<String, ParkedFutureTimes> futureTimes = new ConcurrentHashMap<>();
    private final TroubleLog troubles = new TroubleLog();

    /** By bolt, and those that work for all by names that no bolt has. */
    private final Map<String, Scheduler.Worker> workers = new LinkedHashMap<>();

    /**
     * What the rest of the application supplies.
     *
     * @param mapper converts a stored key to the type that a closer takes
     */
    public record Context(Duration idleTimeout, InTransit hops, DeadLetterPublisher deadLetters, JsonMapper mapper) {}

    /** @param declared the topology as the application wrote it, with no hops */
    public TimerServices(Storage storage, Topology declared, List<StatefulBolt> bolts, Context around) {
        this.storage = storage;
        this.declared = declared;
        this.bolts = bolts;
        this.around = around;
        for (StatefulBolt bolt : bolts) {
            addWorker(
                    bolt.name(),
                    "kedge-" + bolt.name() + "-time",
                    "keep time for the state of '" + bolt.name() + "'",
                    timekeeper(bolt));
        }
        if (!clocks.isEmpty()) {
            addWorker(Component.INTERNAL_PREFIX, "kedge-event-time", "follow event time", this::observe);
        }
        if (bolts.stream().anyMatch(StatefulBolt::actsOnTime)) {
            addWorker(
                    Component.INTERNAL_PREFIX + "future",
                    "kedge-future-times",
                    "store the times of future-dated messages",
                    new FutureTimesJob());
        }
        workers.values().forEach(Scheduler.Worker::start);
    }

    private void addWorker(String owner, String thread, String purpose, Scheduler.Job job) {
        workers.put(owner, storage.scheduler().worker(thread, new RetriedJob(purpose, troubles, job)));
    }

    private final class FutureTimesJob implements Scheduler.Job {

        @Override
        public long runOnce() {
            futureTimes.values().forEach(ParkedFutureTimes::synchronize);
            return TimeUnit.SECONDS.toNanos(1);
        }

        @Override
        public void finish() {
            runOnce();
        }
    }

    private void parkFutureTimes(String spout, SpoutProgress progress) {
        List<String> readers = bolts.stream()
                .filter(bolt ->
                        bolt.actsOnTime() && declared.namesAbove(bolt.name()).contains(spout))
                .map(StatefulBolt::name)
                .toList();
        LongSupplier least = () -> readers.stream().mapToLong(this::watermark).reduce(Long.MAX_VALUE, Math::min);
        futureTimes.computeIfAbsent(
                spout, name -> new ParkedFutureTimes(storage, declared.storedNameOf(name), progress, least));
    }

    /** The part of keeping time that must go on while timekeepers wait for the store. */
    private long observe() {
        Scheduler scheduler = storage.scheduler();
        // On a virtual clock, no time passes while a timekeeper waits.
        if (scheduler.isThreaded()) {
            clocks.forEach(clock -> clock.observe(scheduler.currentTimeMillis()));
        }
        stalls.forEach(stall -> stall.check(scheduler.currentTimeMillis()));
        return TimeUnit.MILLISECONDS.toNanos(scheduler.isThreaded() ? 500 : 5_000);
    }

    private TimerService timekeeper(StatefulBolt bolt) {
        DueRows rows = new DueRows(storage, bolt);
        Watermark watermark = bolt.hasState() ? watermark(bolt, rows) : null;
        if (watermark != null) {
            watermarks.put(bolt.name(), watermark);
        }
        List<String> held = heldBy(bolt).stream().map(StatefulBolt::name).toList();
        return new TimerService(
                storage,
                rows,
                watermark,
                sender(bolt, rows),
                Sweeper.of(storage, bolt.name(), bolt.time()),
                retention(bolt, rows),
                () -> held.forEach(this::wake));
    }

    private Watermark watermark(StatefulBolt bolt, DueRows rows) {
        // A bolt that waits for this one's results lends it its clock. Otherwise, with its own inputs idle or still
        // empty, this one would hold that bolt's windows open however far that bolt's other inputs had come.
        List<Watermark.Clock> timeSources = new ArrayList<>(List.of(timeSource(bolt)));
        heldBy(bolt).stream()
                .filter(StatefulBolt::actsOnTime)
                .map(this::timeSource)
                .forEach(timeSources::add);
        List<LongSupplier> holds = new ArrayList<>();
        for (StatefulBolt upstream : closersAbove(bolt)) {
            DueRows above = new DueRows(storage, upstream);
            holds.add(bolt.actsOnTime() ? above::resultsFrom : () -> above.earliestDue() - 1);
        }
        StallDetector stall = new StallDetector(
                bolt.name(),
                Times.millis(around.idleTimeout()) + STALL.toMillis(),
                storage.scheduler().currentTimeMillis(),
                troubles);
        if (bolt.actsOnTime()) {
            stalls.add(stall);
        }
        return new Watermark(
                storage.store(),
                rows.open.bolt(),
                bolt.lateness(),
                timeSources,
                holds,
                () -> around.hops().cleared(bolt.name()),
                stall,
                bolt.actsOnTime() ? reportOfSources(bolt) : () -> {});
    }

    /** For when another replica has raised a bolt's watermark, which it did without knowing this replica's sources. */
    private Runnable reportOfSources(StatefulBolt bolt) {
        Map<String, RecentTrouble> bySpout = new LinkedHashMap<>();
        for (String spout : spoutsAbove(bolt).keySet()) {
            String sentence = ("Several replicas keep time for '%s', but each knows only its own progress in the Source"
                            + " '%s', so windows may close and timers fire too early. Run one replica, or publish the"
                            + " Source's messages to a topic and read that.")
                    .formatted(bolt.name(), spout);
            bySpout.put(spout, new RecentTrouble(storage.scheduler(), sentence));
        }
        sharedSources.addAll(bySpout.values());
        return () -> bySpout.forEach((spout, trouble) -> {
            if (sources.contains(spout)) {
                trouble.occurred();
            }
        });
    }

    private Watermark.Clock timeSource(StatefulBolt bolt) {
        EventClock clock =
                new EventClock(spoutsAbove(bolt), around.idleTimeout().toMillis());
        clocks.add(clock);
        return new Watermark.Clock(clock, new DueRows(storage, bolt)::earliestDue);
    }

    private @Nullable DueSender sender(StatefulBolt bolt, DueRows rows) {
        StatefulBolt.Closer closer = bolt.closer();
        if (closer == null) {
            return null;
        }
        DueFeed feed = new DueFeed(
                StatefulBolt.dueEdge(bolt.component()).source(),
                (due, failure) -> around.deadLetters()
                        .post(
                                new DeadLetterPublisher.Letter(bolt.name(), due.id(), due.key(), due.value(), null),
                                failure),
                () -> wake(bolt.name()));
        dueFeeds.put(StatefulBolt.dueEdge(bolt.component()).source(), feed);
        DueReader reader = new DueReader(storage, bolt, closer, around.mapper());
        return new DueSender(
                storage.store(),
                rows,
                reader,
                feed,
                bolt.firesInPlace(),
                storage.scheduler().newRandom());
    }

    private MarkRetention retention(StatefulBolt bolt, DueRows rows) {
        List<Progress> roots = new ArrayList<>(spoutsAbove(bolt).values());
        closersAbove(bolt).forEach(upstream -> roots.add(new DueRows(storage, upstream)));
        if (bolt.closer() != null) {
            roots.add(rows);
        }

        return new MarkRetention(
                storage.store(),
                rows.open.bolt(),
                bolt.shortestRetention(),
                roots,
                () -> around.hops().cleared(bolt.name()));
    }

    /** A broadcast spout commits nothing, and its records are rules, not events. */
    private Map<String, Progress> spoutsAbove(StatefulBolt bolt) {
        Map<String, Progress> above = new LinkedHashMap<>();
        for (Component spout : declared.spoutsAbove(bolt.name())) {
            if (spout.kind() == Component.Kind.SPOUT) {
                above.put(
                        spout.name(),
                        spouts.computeIfAbsent(spout.name(), name -> new SpoutProgress(spout, storage.scheduler())));
            }
        }
        return above;
    }

    private List<StatefulBolt> closersAbove(StatefulBolt bolt) {
        return bolts.stream()
                .filter(other -> other.closer() != null && !other.name().equals(bolt.name()))
                .filter(other -> declared.namesAbove(bolt.name()).contains(other.name()))
                .toList();
    }

    private List<StatefulBolt> heldBy(StatefulBolt bolt) {
        return bolts.stream()
                .filter(other -> closersAbove(other).contains(bolt))
                .toList();
    }

    private void wake(String bolt) {
        Objects.requireNonNull(workers.get(bolt)).wake();
    }

    /** The feed of a spout that {@link StatefulBolt#dueSpout} added. */
    public Optional<Feed<?>> dueFeed(String spout) {
        return Optional.ofNullable(dueFeeds.get(spout));
    }

    /** The feed that a task of any other spout must use, so that its progress is known. */
    public <M> Feed<M> follow(String spout, int task, Feed<M> feed) {
        SpoutProgress progress = spouts.get(spout);
        if (progress == null) {
            return feed;
        }
        if (feed.progress() == null) {
            sources.add(spout);
            parkFutureTimes(spout, progress);
        }
        return progress.follow(
                feed,
                task,
                storage.scheduler().isThreaded()
                        ? () -> {}
                        : () -> workers.values().forEach(Scheduler.Worker::wake));
    }

    /** The step of a {@code @WindowEnd} or {@code @OnExpire} method, for the tuples of its due spout. */
    public static Step closing(Step method) {
        return DueReader.checked(method);
    }

    public long watermark(String bolt) {
        Watermark watermark = watermarks.get(bolt);
        return watermark == null ? Progress.NONE : watermark.stored();
    }

    public List<String> troubles() {
        return Stream.concat(
                        troubles.troubles().stream(), sharedSources.stream().flatMap(each -> each.trouble().stream()))
                .toList();
    }

    /** Comes after the drain, so that the panes that were delivered in it are deleted. */
    @Override
    public void close() {
        workers.values().forEach(Scheduler.Worker::stop);
        if (!storage.scheduler().await(() -> workers.values().stream().allMatch(Scheduler.Worker::hasEnded), CLOSING)) {
            workers.values().forEach(Scheduler.Worker::interrupt);
        }
    }
}
