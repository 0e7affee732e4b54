package dev.kedge.internal.assembly;

import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.kafka.Kafka;
import dev.kedge.internal.kafka.Subscription;
import dev.kedge.internal.kafka.consumer.GuardedGroups;
import dev.kedge.internal.kafka.hop.Hop;
import dev.kedge.internal.kafka.hop.HopPlan;
import dev.kedge.internal.spi.GroupOffsets;
import dev.kedge.internal.spi.InTransit;
import dev.kedge.internal.spi.StoreStatus;
import dev.kedge.internal.state.Checkpointer;
import dev.kedge.internal.state.Recovery;
import dev.kedge.internal.state.RollbackGuard;
import dev.kedge.internal.state.Storage;
import dev.kedge.internal.state.store.WriteHistory;
import dev.kedge.internal.window.StatefulBolt;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;

/** Connects the store's history to the consumer groups that feed state, so that a rollback is noticed and mended. */
public final class Rollbacks implements StoreStatus {

    private final Recovery.Decision decision;
    private final Duration retention;
    private final BeanFactory beans;

    private volatile @Nullable Watched watched;
    private volatile @Nullable RollbackGuard running;

    /** The spouts and hops are those that lead to the bolts. */
    private record Watched(
            WriteHistory history,
            List<String> bolts,
            List<Component> spouts,
            List<Hop> hops,
            Duration shortestRetention) {}

    public Rollbacks(Recovery.Decision decision, Duration retention, BeanFactory beans) {
        this.decision = decision;
        this.retention = retention;
        this.beans = beans;
    }

    /** @param extended the topology that runs, which has only the hops that are in use */
    void attach(Storage storage, List<StatefulBolt> bolts, Topology extended, TopologyDefinition definition) {
        Topology declared = definition.declarations().topology();
        HopPlan plan = new HopPlan(definition.settings().name(), declared);
        List<String> names = bolts.stream().map(StatefulBolt::name).toList();
        List<Component> spouts = names.stream()
                .flatMap(bolt -> declared.spoutsAbove(bolt).stream())
                .filter(spout -> spout.kind() == Component.Kind.SPOUT)
                .distinct()
                .toList();
        List<Hop> hops = names.stream()
                .flatMap(bolt -> plan.above(bolt).stream())
                .filter(hop -> extended.components().stream()
                        .anyMatch(each -> each.name().equals(hop.spout())))
                .distinct()
                .toList();
        List<StatefulBolt> resent = bolts.stream()
                .filter(bolt -> bolt.closer() != null
                        && hops.stream()
                                .flatMap(hop -> hop.edges().stream())
                                .anyMatch(edge ->
                                        declared.namesAbove(edge.source()).contains(bolt.name())))
                .toList();
        Duration shortest = Duration.ofMillis(
                bolts.stream().mapToLong(StatefulBolt::shortestRetention).min().orElse(0));
        WriteHistory.Scope scope = new WriteHistory.Scope(
                storage.application(),
                // A reset gives a bolt's rows another name.
                () -> names.stream().map(storage::nameOf).toList(),
                () -> resent.stream()
                        .map(bolt -> storage.namespace(bolt.name(), bolt.closedKind()))
                        .toList(),
                storage.scheduler()::currentTimeMillis);
        watched = storage.store()
                .watch(scope)
                .map(history -> new Watched(history, names, spouts, hops, shortest))
                .orElse(null);
    }

    /** Begins a run, within Kafka's and before any feed is made. */
    void open(RunContext run, InTransit inTransit) {
        Watched known = watched;
        if (known == null) {
            return;
        }
        Kafka kafka = beans.getBeanProvider(Kafka.class).getIfAvailable();
        List<Subscription> subscriptions = beans.getBeanProvider(KafkaFeature.class).stream()
                .flatMap(feature -> feature.subscriptions().stream())
                .filter(each ->
                        known.spouts().stream().anyMatch(spout -> spout.name().equals(each.spout())))
                .toList();
        List<String> guarded =
                new ArrayList<>(subscriptions.stream().map(Subscription::spout).toList());
        List<String> unreplayable = known.spouts().stream()
                .map(Component::name)
                .filter(Predicate.not(guarded::contains))
                .toList();
        Topology declared = run.definition().declarations().topology();
        List<GuardedGroups.HopGroup> hops = new ArrayList<>();
        for (Hop hop : known.hops()) {
            guarded.add(hop.spout());
            hops.add(new GuardedGroups.HopGroup(
                    hop.topic(),
                    hop.edges().stream()
                            .flatMap(edge -> declared.namesAbove(edge.source()).stream())
                            .noneMatch(unreplayable::contains)));
        }
        GroupOffsets groups = kafka == null ? GroupOffsets.NONE : kafka.groups(subscriptions, hops);
        RollbackGuard guard = new RollbackGuard(
                known.history(),
                run.definition().scheduler(),
                new Recovery(known.history(), groups, decision, unreplayable, known.shortestRetention()),
                new Checkpointer(known.history(), groups, () -> allCleared(known.bolts(), inTransit), retention));
        running = guard;
        run.onClose(() -> {
            running = null;
            guard.close();
        });
        if (kafka != null) {
            guarded.forEach(spout -> kafka.guard(spout, guard));
        }
    }

    private static CompletableFuture<Void> allCleared(List<String> bolts, InTransit inTransit) {
        return CompletableFuture.allOf(bolts.stream().map(inTransit::cleared).toArray(CompletableFuture<?>[]::new));
    }

    @Override
    public boolean hasRolledBack() {
        Watched known = watched;
        return known != null && known.history().incident().isPresent();
    }

    @Override
    public List<String> troubles() {
        RollbackGuard guard = running;
        return guard == null ? List.of() : guard.troubles();
    }
}
