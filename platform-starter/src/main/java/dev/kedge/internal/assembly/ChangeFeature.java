package dev.kedge.internal.assembly;

import dev.kedge.InvalidTopologyException;
import dev.kedge.internal.binding.Declaration;
import dev.kedge.internal.binding.KafkaInput;
import dev.kedge.internal.engine.TaskFactory;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.kafka.Kafka;
import dev.kedge.internal.kafka.consumer.AbandonedGroups;
import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.spi.Commits;
import dev.kedge.internal.spi.TroubleLog;
import dev.kedge.internal.spi.Troubles;
import dev.kedge.internal.state.BoltState;
import dev.kedge.internal.state.RetriedJob;
import dev.kedge.internal.state.Storage;
import dev.kedge.internal.state.change.ChangeCheck;
import dev.kedge.internal.state.change.WatchedBolt;
import dev.kedge.internal.window.StatefulBolt;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;

/**
 * Compares each start with what earlier releases left in the store and on the broker. It opens before state does, so
 * that it sees the store as they left it. What does not answer in time is compared later, and then a finding that would
 * have stopped start-up is a trouble.
 */
public final class ChangeFeature implements Feature, Troubles {

    public static final int ORDER = STATE - 1;

    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private final ChangeCheck.Decisions decisions;
    private final Duration retention;
    private final BeanFactory beans;
    /** By bolt, the name that its rows had in the last run. */
    private final Map<String, String> rowNames = new ConcurrentHashMap<>();

    private volatile @Nullable TroubleLog running;

    public ChangeFeature(ChangeCheck.Decisions decisions, Duration retention, BeanFactory beans) {
        this.decisions = decisions;
        this.retention = retention;
        this.beans = beans;
    }

    @Override
    public TaskFactory open(TaskFactory earlier, RunContext run) {
        TroubleLog troubles = new TroubleLog();
        running = troubles;
        run.onClose(() -> running = null);
        List<BooleanSupplier> tried = new ArrayList<>();
        List<Supplier<List<String>>> conflicts = new ArrayList<>();
        StateFeature state = beans.getBeanProvider(StateFeature.class).getIfAvailable();
        Storage storage = state == null ? null : state.storage().orElse(null);
        if (state != null
                && storage != null
                && beans.getBeanProvider(Feature.class).stream().noneMatch(Feature::isSlice)) {
            ChangeCheck check = new ChangeCheck(storage, bolts(run.definition(), storage, state), decisions, troubles);
            tried.add(start(
                    "kedge-changes",
                    new RetriedJob("compare the topology with the state store", troubles, check),
                    run));
            conflicts.add(check::conflicts);
        }
        AbandonedGroups groups = abandonedGroups(run.definition(), troubles);
        if (groups != null) {
            tried.add(start("kedge-former-groups", groups, run));
            conflicts.add(groups::conflicts);
        }
        run.definition().scheduler().await(() -> tried.stream().allMatch(BooleanSupplier::getAsBoolean), PATIENCE);
        List<String> problems =
                conflicts.stream().flatMap(each -> each.get().stream()).toList();
        if (!problems.isEmpty()) {
            throw new InvalidTopologyException(problems);
        }
        return earlier;
    }

    private List<WatchedBolt> bolts(TopologyDefinition definition, Storage storage, StateFeature feature) {
        BoltShapes shapes = new BoltShapes(definition.declarations(), retention, storage);
        List<WatchedBolt> bolts = new ArrayList<>();
        for (StatefulBolt bolt : feature.bolts()) {
            Declaration declared = definition.declarations().get(bolt.name());
            BoltState state = StateFeature.stateOf(declared, bolt, storage);
            String rows = storage.nameOf(bolt.name());
            if (!rows.equals(Objects.requireNonNullElse(rowNames.put(bolt.name(), rows), rows))) {
                state.lostFields().forget();
            }
            Commits.Totals totals = Objects.requireNonNull(feature.byBolt().get(bolt.name()));
            bolts.add(new WatchedBolt(
                    bolt.component(),
                    shapes.of(declared, state),
                    state,
                    bolt.closer() != null,
                    () -> totals.tuples().sum() > 0));
        }
        return bolts;
    }

    /** Null unless a spout has been renamed whose group goes by its name. */
    private @Nullable AbandonedGroups abandonedGroups(TopologyDefinition definition, TroubleLog troubles) {
        KafkaFeature spouts = beans.getBeanProvider(KafkaFeature.class).getIfAvailable();
        List<AbandonedGroups.Renamed> renamed = new ArrayList<>();
        for (Declaration spout : definition.declarations().components()) {
            KafkaInput input = spout.kafka();
            String group = definition.settings().name() + "." + spout.name();
            if (spouts != null
                    && input != null
                    && spouts.hasDefaultGroup(spout.name())
                    && spout.component().isRenamed()
                    && spout.component().kind() == Component.Kind.SPOUT
                    && spouts.subscriptions().stream().noneMatch(each -> group.equals(each.groupId()))) {
                renamed.add(new AbandonedGroups.Renamed(spout.component(), group, spouts.subscriptionOf(spout.name())));
            }
        }
        return renamed.isEmpty() ? null : new AbandonedGroups(beans.getBean(Kafka.class)::adminOf, renamed, troubles);
    }

    /** Runs a job until the run ends. The result says whether it has had its first turn. */
    private static BooleanSupplier start(String thread, Scheduler.Job job, RunContext run) {
        Scheduler scheduler = run.definition().scheduler();
        AtomicBoolean tried = new AtomicBoolean();
        Scheduler.Worker worker = scheduler.worker(thread, new Scheduler.Job() {
            @Override
            public long runOnce() {
                long delay = job.runOnce();
                tried.set(true);
                return delay;
            }

            @Override
            public void finish() {
                job.finish();
            }
        });
        run.onClose(() -> scheduler.end(worker));
        worker.start();
        return tried::get;
    }

    @Override
    public List<String> troubles() {
        TroubleLog current = running;
        // After a rollback all work on the store fails, which would bury the trouble that says why.
        boolean rolledBack = beans.getBeanProvider(Rollbacks.class).stream().anyMatch(Rollbacks::hasRolledBack);
        return current == null || rolledBack ? List.of() : current.troubles();
    }
}
