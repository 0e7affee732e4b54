package dev.kedge.internal.assembly;

import dev.kedge.internal.binding.Declaration;
import dev.kedge.internal.engine.Engine;
import dev.kedge.internal.engine.TaskFactory;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.observe.ObservationContext;
import dev.kedge.internal.observe.ObserveOptions;
import dev.kedge.internal.observe.Repairs;
import dev.kedge.internal.observe.StepWatchers;
import dev.kedge.internal.observe.TopologyObserver;
import dev.kedge.internal.spi.BrokerStatus;
import dev.kedge.internal.spi.Commits;
import dev.kedge.internal.spi.Outboxes;
import dev.kedge.internal.spi.Reruns;
import dev.kedge.internal.spi.Resets;
import dev.kedge.internal.spi.StoreStatus;
import dev.kedge.internal.spi.StoredState;
import dev.kedge.internal.spi.Troubles;
import dev.kedge.internal.spi.WaitingLetters;
import dev.kedge.internal.spi.Watermarks;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;

/** Sets an {@link TopologyObserver} on the engine. */
public final class ObserveFeature implements Feature {

    /** A bean that is given the observer before the topology first starts. */
    public interface Reporter {
        void reportOn(TopologyObserver observer);
    }

    private final BeanFactory beans;
    private final Supplier<ObserveOptions> options;
    private volatile @Nullable TopologyObserver observer;

    public ObserveFeature(BeanFactory beans, Supplier<ObserveOptions> options) {
        this.beans = beans;
        this.options = options;
    }

    @Override
    public void attach(Engine engine, TopologyDefinition definition) {
        ObservationContext around = new ObservationContext(
                definition.settings().name(),
                definition.declarations().topology(),
                definition.declarations().components().stream()
                        .filter(component -> component.kafka() != null)
                        .map(Declaration::name)
                        .collect(Collectors.toUnmodifiableSet()),
                definition.scheduler(),
                beans.getBeanProvider(BrokerStatus.class).getIfAvailable(),
                beans.getBeanProvider(Watermarks.class).getIfAvailable(),
                beans.getBeanProvider(Commits.class).getIfAvailable(),
                beans.getBeanProvider(StoreStatus.class).getIfAvailable(),
                beans.getBeanProvider(Outboxes.class).getIfAvailable(),
                new Repairs(
                        beans.getBeanProvider(WaitingLetters.class).getIfAvailable(),
                        beans.getBeanProvider(Reruns.class).getIfAvailable(),
                        beans.getBeanProvider(StoredState.class).getIfAvailable(),
                        beans.getBeanProvider(Resets.class).getIfAvailable()),
                beans.getBeanProvider(Troubles.class).orderedStream().toList());
        TopologyObserver made = new TopologyObserver(engine, around, options.get());
        observer = made;
        beans.getBeanProvider(Reporter.class).forEach(reporter -> reporter.reportOn(made));
    }

    @Override
    public TaskFactory open(TaskFactory earlier, RunContext run) {
        StepWatchers watchers = new StepWatchers(observer(), earlier);
        run.onClose(watchers);
        run.observeWith(observer());
        return new ForwardingTaskFactory(earlier) {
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
    public TopologyObserver observer() {
        if (observer == null) {
            beans.getBean(Assembly.class).afterSingletonsInstantiated();
        }
        return Objects.requireNonNull(observer);
    }
}
