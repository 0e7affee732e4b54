package dev.kedge.internal.assembly;

import dev.kedge.internal.binding.Declaration;
import dev.kedge.internal.engine.BrokerStatus;
import dev.kedge.internal.engine.Engine;
import dev.kedge.internal.engine.Parts;
import dev.kedge.internal.engine.StoreStatus;
import dev.kedge.internal.engine.Troubles;
import dev.kedge.internal.engine.Watermarks;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.observe.Observatory;
import dev.kedge.internal.observe.Options;
import dev.kedge.internal.observe.Surroundings;
import dev.kedge.internal.observe.Watchers;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;

/** Sets an {@link Observatory} on the engine. */
public final class ObserveFeature implements Feature {

    /** A bean that is given the observatory before the topology first starts. */
    public interface Reporter {
        void reportOn(Observatory observatory);
    }

    private final BeanFactory beans;
    private final Supplier<Options> options;
    private volatile @Nullable Observatory observatory;

    public ObserveFeature(BeanFactory beans, Supplier<Options> options) {
        this.beans = beans;
        this.options = options;
    }

    @Override
    public void attach(Engine engine, Blueprint blueprint) {
        Surroundings around = new Surroundings(
                blueprint.settings().name(),
                blueprint.declarations().topology(),
                blueprint.declarations().components().stream()
                        .filter(component -> component.kafka() != null)
                        .map(Declaration::name)
                        .collect(Collectors.toUnmodifiableSet()),
                blueprint.scheduler(),
                beans.getBeanProvider(BrokerStatus.class).getIfAvailable(),
                beans.getBeanProvider(Watermarks.class).getIfAvailable(),
                beans.getBeanProvider(StoreStatus.class).getIfAvailable(),
                beans.getBeanProvider(Troubles.class).orderedStream().toList());
        Observatory made = new Observatory(engine, around, options.get());
        observatory = made;
        beans.getBeanProvider(Reporter.class).forEach(reporter -> reporter.reportOn(made));
    }

    @Override
    public Parts open(Parts earlier, Launch launch) {
        Watchers watchers = new Watchers(observatory(), earlier);
        launch.onClose(watchers);
        launch.observeWith(observatory());
        return new ForwardingParts(earlier) {
            @Override
            public OfSpout<?> spout(Component spout, int task) {
                return watchers.spout(spout, task);
            }

            @Override
            public OfBolt bolt(Component bolt, int task) {
                return watchers.bolt(bolt, task);
            }
        };
    }

    /** Builds the engine if nothing has yet, so it is not for use while beans are being made. */
    public Observatory observatory() {
        if (observatory == null) {
            beans.getBean(Assembly.class).afterSingletonsInstantiated();
        }
        return Objects.requireNonNull(observatory);
    }
}
