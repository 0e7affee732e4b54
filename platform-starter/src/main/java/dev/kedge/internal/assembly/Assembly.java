package dev.kedge.internal.assembly;

import dev.kedge.internal.binding.DeclarationReader;
import dev.kedge.internal.binding.TaskScope;
import dev.kedge.internal.engine.Engine;
import dev.kedge.internal.engine.TaskFactory;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Problems;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.scheduler.Scheduler;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/**
 * Builds the engine from the application's beans and the features, and starts and stops it. The engine is built once all
 * singletons exist, so a bean that depends on this one should ask for it no earlier.
 */
public final class Assembly implements SmartInitializingSingleton {

    private static final Logger LOG = LoggerFactory.getLogger(Assembly.class);

    private final TaskScope scope;
    private final ConfigurableListableBeanFactory beans;
    private final UnaryOperator<String> placeholders;
    private final Settings settings;
    private final Scheduler scheduler;
    private final ObjectProvider<Feature> featureBeans;
    private volatile @Nullable Built built;
    private volatile @Nullable RunContext run;
    private volatile boolean restarting;

    private record Built(TopologyDefinition definition, List<Feature> features, Engine engine) {}

    public Assembly(
            TaskScope scope,
            ConfigurableListableBeanFactory beans,
            UnaryOperator<String> placeholders,
            Settings settings,
            Scheduler scheduler,
            ObjectProvider<Feature> features) {
        this.scope = scope;
        this.beans = beans;
        this.placeholders = placeholders;
        this.settings = settings;
        this.scheduler = scheduler;
        this.featureBeans = features;
    }

    @Override
    public void afterSingletonsInstantiated() {
        built();
    }

    public Engine engine() {
        return built().engine();
    }

    public TopologyDefinition definition() {
        return built().definition();
    }

    List<Feature> features() {
        return built().features();
    }

    private Built built() {
        Built known = built;
        return known == null ? build() : known;
    }

    private synchronized Built build() {
        Built known = built;
        if (known != null) {
            return known;
        }
        Problems problems = new Problems();
        List<Feature> features = featureBeans.orderedStream().toList();
        TopologyDefinition definition = new TopologyDefinition(
                new DeclarationReader(scope, placeholders, settings, problems).read(), settings, scheduler);
        Topology topology = definition.declarations().topology();
        if (features.stream().noneMatch(Feature::isSlice)) {
            checkOverrides(topology, problems);
        }
        PublishedIds.check(definition.declarations(), problems);
        features.forEach(feature -> feature.check(definition, problems));
        problems.throwIfAny();
        for (Feature feature : features) {
            topology = feature.extend(topology, definition, problems);
        }
        problems.throwIfAny();
        problems.warnings().forEach(scope.warnings()::add);
        Built result = new Built(definition, features, new Engine(topology, scheduler));
        built = result;
        features.forEach(feature -> feature.attach(result.engine(), definition));
        return result;
    }

    private void checkOverrides(Topology topology, Problems problems) {
        List<String> names = topology.components().stream().map(Component::name).toList();
        for (String key : settings.components().keySet()) {
            if (!key.startsWith(Component.INTERNAL_PREFIX)
                    && names.stream().noneMatch(name -> Settings.names(key, name))) {
                problems.add(
                        "kedge.components." + key,
                        "there is no component '" + key + "'." + Problems.suggest(key, names));
            }
        }
    }

    public synchronized void start() {
        if (run != null) {
            return;
        }
        RunContext next = new RunContext(definition(), engine(), scope);
        try {
            features().forEach(feature -> feature.prepare(next));
            TaskFactory parts = new BeanTaskFactory(next, beans);
            for (Feature feature : features()) {
                parts = feature.open(parts, next);
            }
            engine().start(parts, next.observer());
        } catch (RuntimeException | Error e) {
            next.close();
            throw e;
        }
        run = next;
        LOG.info("Started the topology '{}'{}", settings.name(), outline());
    }

    public String outline() {
        return TopologyDescription.of(definition().declarations());
    }

    public synchronized void stop() {
        RunContext current = run;
        if (current == null) {
            return;
        }
        try {
            engine().stop(settings.shutdownTimeout());
        } finally {
            current.close();
            run = null;
        }
        LOG.info("Stopped the topology '{}'", settings.name());
    }

    /** Drains the topology and starts it again, if it is running. */
    synchronized void restart() {
        restarting = run != null;
        try {
            stop();
            if (restarting) {
                start();
            }
        } finally {
            restarting = false;
        }
    }

    /** True during a restart too, or Spring would not stop a topology that is about to run again. */
    public boolean isRunning() {
        return restarting || run != null;
    }
}
