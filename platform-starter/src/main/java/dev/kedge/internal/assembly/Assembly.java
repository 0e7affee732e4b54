package dev.kedge.internal.assembly;

import dev.kedge.internal.binding.DeclarationReader;
import dev.kedge.internal.binding.TaskScope;
import dev.kedge.internal.engine.Engine;
import dev.kedge.internal.engine.Parts;
import dev.kedge.internal.engine.Scheduler;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Problems;
import dev.kedge.internal.graph.Topology;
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
    private volatile @Nullable Launch launch;

    private record Built(Blueprint blueprint, List<Feature> features, Engine engine) {}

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

    public Blueprint blueprint() {
        return built().blueprint();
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
        Blueprint blueprint = new Blueprint(
                new DeclarationReader(scope, placeholders, settings, problems).read(), settings, scheduler);
        Topology topology = blueprint.declarations().topology();
        if (features.stream().noneMatch(Feature::isSlice)) {
            checkOverrides(topology, problems);
        }
        features.forEach(feature -> feature.check(blueprint, problems));
        problems.throwIfAny();
        for (Feature feature : features) {
            topology = feature.extend(topology, blueprint, problems);
        }
        problems.throwIfAny();
        problems.warnings().forEach(scope.warnings()::add);
        Built result = new Built(blueprint, features, new Engine(topology, scheduler));
        built = result;
        features.forEach(feature -> feature.attach(result.engine(), blueprint));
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
        if (launch != null) {
            return;
        }
        Launch next = new Launch(blueprint(), engine(), scope);
        try {
            Parts parts = new BeanParts(next, beans);
            for (Feature feature : features()) {
                parts = feature.open(parts, next);
            }
            engine().start(parts, next.observer());
        } catch (RuntimeException | Error e) {
            next.close();
            throw e;
        }
        launch = next;
        LOG.info("Started the topology '{}'{}", settings.name(), outline());
    }

    public String outline() {
        return Outline.of(blueprint().declarations());
    }

    public synchronized void stop() {
        Launch current = launch;
        if (current == null) {
            return;
        }
        try {
            engine().stop(settings.shutdownTimeout());
        } finally {
            current.close();
            launch = null;
        }
        LOG.info("Stopped the topology '{}'", settings.name());
    }

    public boolean isRunning() {
        return launch != null;
    }
}
