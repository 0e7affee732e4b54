package dev.kedge.autoconfigure;

import dev.kedge.Bolt;
import dev.kedge.Spout;
import dev.kedge.TopologyOperations;
import dev.kedge.internal.assembly.Assembly;
import dev.kedge.internal.assembly.DueLetterFeature;
import dev.kedge.internal.assembly.Feature;
import dev.kedge.internal.assembly.LetterFeature;
import dev.kedge.internal.assembly.ObserveFeature;
import dev.kedge.internal.assembly.Operations;
import dev.kedge.internal.assembly.RateLimitFeature;
import dev.kedge.internal.assembly.Settings;
import dev.kedge.internal.assembly.StateFeature;
import dev.kedge.internal.assembly.TopologyLifecycle;
import dev.kedge.internal.binding.Expressions;
import dev.kedge.internal.binding.TaskScope;
import dev.kedge.internal.observe.LetterGauges;
import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.scheduler.ThreadScheduler;
import dev.kedge.internal.spi.Warnings;
import io.micrometer.core.instrument.MeterRegistry;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.AnyNestedCondition;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.thread.Threading;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.annotation.Order;
import org.springframework.core.env.Environment;
import org.springframework.core.task.VirtualThreadTaskExecutor;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import tools.jackson.databind.json.JsonMapper;

/** Runs the application's {@link Spout} and {@link Bolt} beans as a topology. Without any, it does nothing. */
@AutoConfiguration
@ConditionalOnBooleanProperty(name = "kedge.enabled", matchIfMissing = true)
@Conditional(KedgeAutoConfiguration.OnComponents.class)
@EnableConfigurationProperties(KedgeProperties.class)
@Import(ReadingConfiguration.class)
public final class KedgeAutoConfiguration {

    private static final Logger LOG = LoggerFactory.getLogger(KedgeAutoConfiguration.class);
    private static final String UNNAMED = "application";

    KedgeAutoConfiguration() {}

    @Bean
    static TaskScope kedgeTaskScope() {
        return new TaskScope();
    }

    @Bean
    Warnings kedgeWarnings() {
        return new Warnings();
    }

    @Bean
    @ConditionalOnMissingBean
    Settings kedgeSettings(KedgeProperties properties, Environment environment) {
        String application = environment.getProperty("spring.application.name", "");
        if (properties.name() == null && application.isEmpty()) {
            LOG.warn(
                    "Neither kedge.name nor spring.application.name is set, so this topology shares its consumer"
                            + " groups and stored state with every other that is called '{}'",
                    UNNAMED);
        }
        return properties.toSettings(application.isEmpty() ? UNNAMED : application);
    }

    /** It is no {@code Executor}, so Spring Boot keeps its own. */
    @Bean
    @ConditionalOnMissingBean
    Scheduler kedgeScheduler(KedgeProperties properties, Environment environment) {
        if (Threading.VIRTUAL.isActive(environment)) {
            return ThreadScheduler.virtual(
                    name -> new VirtualThreadTaskExecutor(name).getVirtualThreadFactory(),
                    CustomizableThreadFactory::new);
        }
        return new ThreadScheduler(
                CustomizableThreadFactory::new,
                properties.shareThreads() ? Runtime.getRuntime().availableProcessors() : 0);
    }

    @Bean
    Assembly kedgeAssembly(
            TaskScope scope,
            ConfigurableListableBeanFactory beans,
            Environment environment,
            Settings settings,
            Scheduler scheduler,
            ObjectProvider<Feature> features) {
        return new Assembly(scope, beans, new Expressions(environment, beans), settings, scheduler, features);
    }

    @Bean
    @Lazy(false)
    TopologyLifecycle kedgeTopology(Assembly assembly, KedgeProperties properties) {
        return new TopologyLifecycle(assembly, properties.autoStartup());
    }

    @Bean
    @Order(Feature.STATE + 1)
    DueLetterFeature kedgeDueLetters(ObjectProvider<StateFeature> state, ObjectProvider<JsonMapper> mapper) {
        return new DueLetterFeature(state::getIfAvailable, () -> mapper.getIfUnique(JsonMapper::shared));
    }

    @Bean
    @Order(Feature.LETTERS)
    LetterFeature kedgeLetters(ObjectProvider<Assembly> assembly) {
        return new LetterFeature(assembly::getObject);
    }

    @Bean
    @Order(RateLimitFeature.ORDER)
    RateLimitFeature kedgeRateLimits(BeanFactory beans) {
        return new RateLimitFeature(beans);
    }

    @Bean
    TopologyOperations topologyOperations(Assembly assembly, LetterFeature letters, BeanFactory beans) {
        return new Operations(assembly, letters, beans);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterRegistry.class)
    static final class LetterMeters {

        @Bean
        ObserveFeature.Reporter kedgeLetterMeters(LetterFeature letters, ObjectProvider<MeterRegistry> registries) {
            return observer -> registries.ifUnique(registry -> LetterGauges.register(letters, registry));
        }
    }

    static final class OnComponents extends AnyNestedCondition {

        OnComponents() {
            super(ConfigurationPhase.REGISTER_BEAN);
        }

        @ConditionalOnBean(annotation = Spout.class)
        static final class Spouts {}

        @ConditionalOnBean(annotation = Bolt.class)
        static final class Bolts {}
    }
}
