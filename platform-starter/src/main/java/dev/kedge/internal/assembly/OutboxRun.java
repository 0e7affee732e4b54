package dev.kedge.internal.assembly;

import dev.kedge.internal.binding.Declarations;
import dev.kedge.internal.binding.Publication;
import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.spi.Outboxes;
import dev.kedge.internal.spi.TroubleLog;
import dev.kedge.internal.spi.Troubles;
import dev.kedge.internal.state.OutboxAppender;
import dev.kedge.internal.state.RetriedJob;
import dev.kedge.internal.state.Storage;
import dev.kedge.internal.state.outbox.OutboxSender;
import dev.kedge.internal.state.outbox.TopicOutbox;
import dev.kedge.internal.state.store.OutboxStore;
import dev.kedge.internal.state.store.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The appenders and senders of one run. */
final class OutboxRun implements Troubles, AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(OutboxRun.class);

    private static final int ENOUGH_TUPLES = 2_000;
    private static final Duration SHORTEST_DRAIN = Duration.ofSeconds(2);
    private static final Duration LONGEST_DRAIN = Duration.ofSeconds(5);

    /** A release that publishes exactly once may start after this one, and be rolled back. */
    private static final long SEARCH_PERIOD = TimeUnit.MINUTES.toNanos(1);

    private final Supplier<Store> store;
    private final Declarations declarations;
    private final Settings settings;
    private final Scheduler scheduler;
    private final String application;
    private final OutboxTargets targets;
    private final OutboxFeature.Options options;
    private final TroubleLog troubles = new TroubleLog();

    private final Map<String, TopicOutbox> outboxes = new ConcurrentHashMap<>();
    private final Map<String, OutboxAppender> appenders = new ConcurrentHashMap<>();

    /** Guarded by this, as is the next. */
    private final List<OutboxSender> senders = new ArrayList<>();

    private boolean closed;
    private Scheduler.@Nullable Worker search;

    OutboxRun(
            Supplier<Store> store,
            TopologyDefinition definition,
            OutboxTargets targets,
            OutboxFeature.Options options) {
        this.store = store;
        this.settings = definition.settings();
        this.scheduler = definition.scheduler();
        this.application = Storage.storedNameOf(settings.name());
        this.targets = targets;
        this.options = options;
        this.declarations = definition.declarations();
    }

    Optional<TopicOutbox> outboxOf(String sink) {
        return Optional.ofNullable(outboxes.get(sink));
    }

    OutboxAppender start(OutboxSink sink, Storage storage, Outboxes.Totals totals) {
        TopicOutbox outbox = send(sink.destination(), totals, OutboxSender::start);
        OutboxAppender appender = new OutboxAppender(
                storage,
                sink.name(),
                sink.inputs(),
                StateTaskFactory.upstreamOf(sink.name(), declarations),
                OutboxSink.millisOf(options.retention()),
                outbox,
                // So that waiting for more does not hold a spout back.
                Math.max(1, Math.min(ENOUGH_TUPLES, settings.maxPending() / 4)),
                troubles);
        appenders.put(sink.name(), appender);
        appender.start();
        return appender;
    }

    private TopicOutbox send(
            Publication.Destination destination, Outboxes.Totals totals, Consumer<OutboxSender> start) {
        OutboxStore rows = store.get().outboxes();
        TopicOutbox outbox = new TopicOutbox(
                rows, application, destination.sink(), destination.topic(), options.maxBytes(), scheduler, totals);
        OutboxSender sender = new OutboxSender(
                outbox,
                // An outbox in memory has nothing to do with that of another process.
                id -> targets.logOf(
                        destination, destination.name() + (rows.isDurable() ? "" : '.' + Long.toHexString(id))),
                options.resume(),
                troubles);
        outboxes.put(destination.sink(), outbox);
        synchronized (this) {
            if (!closed) {
                senders.add(sender);
                start.accept(sender);
            }
        }
        return outbox;
    }

    /**
     * Sends what other releases have appended for topics that this one does not publish exactly once.
     *
     * @param usesStore whether the store is open anyway
     */
    void followFormerOutboxes(boolean usesStore) {
        Scheduler.Worker worker = scheduler.worker(
                "kedge-former-outboxes", new RetriedJob("look for the outboxes of other releases", troubles, () -> {
                    if (usesStore || mayHaveOutboxes()) {
                        adoptFormerOutboxes();
                    }
                    return SEARCH_PERIOD;
                }));
        search = worker;
        worker.start();
    }

    /** A topology that needs no database is not troubled by one that is down. */
    private boolean mayHaveOutboxes() {
        try {
            return options.mayHaveOutboxes().test(TopicOutbox.prefixOf(application));
        } catch (RuntimeException e) {
            LOG.debug("The database could not be asked for outboxes", e);
            return false;
        }
    }

    private void adoptFormerOutboxes() {
        String prefix = TopicOutbox.prefixOf(application);
        OutboxStore rows = store.get().outboxes();
        List<String> stranded = new ArrayList<>();
        for (String name : rows.names(prefix)) {
            String sink = name.substring(prefix.length());
            Publication.Destination destination = Publication.Destination.ofSink(sink);
            if (!outboxes.containsKey(sink)) {
                send(destination, new Outboxes.Totals(), OutboxSender::startOnDemand);
            }
            if (!appenders.containsKey(sink) && rows.countRefusals(name) > 0) {
                stranded.add(
                        ("Records that '%s' has refused wait in its outbox, but it is no longer published exactly once."
                                        + " Switch exactlyOnce on again to replay or discard them, or delete its rows of"
                                        + " kedge_outbox_entry whose stage is 2.")
                                .formatted(destination.topic()));
            }
        }
        troubles.replace(this, stranded);
    }

    @Override
    public List<String> troubles() {
        return troubles.troubles();
    }

    /** Comes after the topology has drained, and gives the senders a few seconds to empty the outboxes. */
    @Override
    public void close() {
        Optional.ofNullable(search).ifPresent(scheduler::end);
        appenders.values().forEach(OutboxAppender::close);
        List<OutboxSender> all;
        synchronized (this) {
            closed = true;
            all = List.copyOf(senders);
        }
        List<BooleanSupplier> drains = all.stream().map(OutboxSender::drain).toList();
        scheduler.await(
                () -> drains.stream().allMatch(BooleanSupplier::getAsBoolean),
                Collections.max(
                        List.of(SHORTEST_DRAIN, Collections.min(List.of(LONGEST_DRAIN, settings.shutdownTimeout())))));
        troubles.mute();
        all.forEach(OutboxSender::close);
    }
}
