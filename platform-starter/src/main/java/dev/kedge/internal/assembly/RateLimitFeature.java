package dev.kedge.internal.assembly;

import dev.kedge.internal.binding.Declaration;
import dev.kedge.internal.binding.Operation;
import dev.kedge.internal.engine.Engine;
import dev.kedge.internal.engine.Rate;
import dev.kedge.internal.engine.RateLimiter;
import dev.kedge.internal.engine.TaskFactory;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Problems;
import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.spi.GroupSizes;
import dev.kedge.internal.spi.TroubleLog;
import dev.kedge.internal.spi.Troubles;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.BeanFactory;

/** Makes the bolts' rate limiters, which outlast a run, and splits each limit among the replicas. */
public final class RateLimitFeature implements Feature, Troubles {

    public static final int ORDER = SUPPLY + 1;

    private static final Logger LOG = LoggerFactory.getLogger(RateLimitFeature.class);

    private final BeanFactory beans;
    private final Map<String, Map<Operation, RateLimiter>> byBolt = new HashMap<>();

    /** By the spout whose group splits them. */
    private final Map<String, List<RateLimiter>> shared = new HashMap<>();

    private volatile @Nullable TroubleLog running;

    public RateLimitFeature(BeanFactory beans) {
        this.beans = beans;
    }

    @Override
    public void check(TopologyDefinition definition, Problems problems) {
        definition.settings().components().forEach((key, own) -> {
            boolean misplaced = key.startsWith(Component.INTERNAL_PREFIX)
                    || definition.declarations().components().stream()
                            .anyMatch(each -> each.component().isSpout() && Settings.names(key, each.name()));
            if (own.rateLimit() != null && misplaced) {
                problems.add(
                        "kedge.components." + key, "rate-limit is for bolts. Set it on the bolt that makes the calls.");
            }
        });
    }

    @Override
    public void attach(Engine engine, TopologyDefinition definition) {
        for (Declaration bolt : definition.declarations().components()) {
            Rate override = definition.settings().of(bolt.name()).rateLimit();
            Map<Operation.Limit, RateLimiter> limiters = new HashMap<>();
            for (Operation operation : bolt.operations()) {
                Operation.Limit limit =
                        override == null ? operation.limit() : new Operation.Limit(override, bolt.type());
                if (limit != null && operation.role().takesTuples()) {
                    byBolt.computeIfAbsent(bolt.name(), name -> new HashMap<>())
                            .put(operation, limiters.computeIfAbsent(limit, each -> new RateLimiter(each.rate())));
                }
            }
            if (!limiters.isEmpty()) {
                split(bolt.name(), List.copyOf(limiters.values()), definition);
            }
        }
    }

    private void split(String bolt, List<RateLimiter> limiters, TopologyDefinition definition) {
        Optional<String> spout = groupFor(bolt, definition);
        if (spout.isPresent()) {
            shared.computeIfAbsent(spout.get(), name -> new ArrayList<>()).addAll(limiters);
            LOG.info("The rate limit of '{}' is split among the replicas that read '{}'", bolt, spout.get());
            return;
        }
        limiters.forEach(limiter -> limiter.share(1, Scheduler.NEVER));
        LOG.warn(
                "The rate limit of '{}' holds for each replica apart, since no consumer group tells how many there are",
                bolt);
    }

    /** Every replica runs every spout, so any group will do. One above the bolt is there whenever the bolt has work. */
    private Optional<String> groupFor(String bolt, TopologyDefinition definition) {
        if (beans.getBeanProvider(GroupSizes.class).getIfAvailable() == null
                || beans.getBeanProvider(Feature.class).stream().anyMatch(Feature::isSlice)) {
            return Optional.empty();
        }
        return Stream.concat(
                        definition.declarations().topology().spoutsAbove(bolt).stream(),
                        definition.declarations().topology().components().stream())
                .filter(each -> each.kind() == Component.Kind.SPOUT
                        && definition
                                .declarations()
                                .find(each.name())
                                .map(Declaration::kafka)
                                .isPresent())
                .map(Component::name)
                .findFirst();
    }

    @Override
    public void prepare(RunContext run) {
        run.limitWith(byBolt);
    }

    @Override
    public TaskFactory open(TaskFactory earlier, RunContext run) {
        TroubleLog troubles = new TroubleLog();
        running = troubles;
        Scheduler scheduler = run.definition().scheduler();
        List<Scheduler.Worker> workers = new ArrayList<>();
        shared.forEach((spout, limiters) -> workers.add(scheduler.worker(
                "kedge-" + spout + "-rate-limits",
                new RateShares(spout, limiters, beans.getBean(GroupSizes.class), scheduler, troubles))));
        run.onClose(() -> {
            running = null;
            troubles.mute();
            workers.forEach(Scheduler.Worker::stop);
            workers.forEach(Scheduler.Worker::interrupt);
        });
        workers.forEach(Scheduler.Worker::start);
        return earlier;
    }

    @Override
    public List<String> troubles() {
        TroubleLog current = running;
        return current == null ? List.of() : current.troubles();
    }
}
