package dev.kedge.autoconfigure;

import dev.kedge.TopologyOperations;
import dev.kedge.internal.assembly.Assembly;
import dev.kedge.internal.assembly.Feature;
import dev.kedge.internal.assembly.ObserveFeature;
import dev.kedge.internal.observe.ObserveOptions;
import dev.kedge.internal.observe.PageFiles;
import dev.kedge.internal.observe.ParametersAdvisor;
import dev.kedge.internal.observe.ProbeGroups;
import dev.kedge.internal.observe.ReadinessIndicator;
import dev.kedge.internal.observe.TopologyEndpoint;
import dev.kedge.internal.observe.TopologyHealthIndicator;
import dev.kedge.internal.observe.TopologyMeters;
import dev.kedge.internal.observe.TopologyWebExtension;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.autoconfigure.endpoint.expose.EndpointExposure;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.EndpointAccessResolver;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.Show;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.health.actuate.endpoint.HealthEndpointGroupsPostProcessor;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.core.annotation.Order;
import org.springframework.core.env.Environment;

/** Reports on the topology, through whichever of Micrometer, Actuator and its health module the application has. */
@AutoConfiguration(
        after = KedgeAutoConfiguration.class,
        // Its post-processor makes the probes' groups, and has the same order as ours, which must follow it.
        afterName =
                "org.springframework.boot.health.autoconfigure.actuate.endpoint.AvailabilityProbesAutoConfiguration")
@ConditionalOnBean(Assembly.class)
@EnableConfigurationProperties(ObserveProperties.class)
public final class KedgeObserveAutoConfiguration {

    KedgeObserveAutoConfiguration() {}

    @Bean
    @Order(Feature.OBSERVE)
    ObserveFeature kedgeObserveFeature(BeanFactory beans, ObserveProperties properties) {
        return new ObserveFeature(
                beans,
                () -> new ObserveOptions(
                        properties.hangTimeout(),
                        properties.mdc(),
                        beans.getBeanProvider(ValuePolicy.class).stream().anyMatch(ValuePolicy::mayBeShown),
                        properties.observationEnabled() ? observations(beans) : null));
    }

    private static ObservationRegistry observations(BeanFactory beans) {
        return beans.getBeanProvider(ObservationRegistry.class).getIfAvailable(() -> {
            throw new IllegalStateException(
                    "kedge.observation-enabled is true, but there is no ObservationRegistry bean."
                            + " Add Actuator and a Micrometer Tracing bridge");
        });
    }

    /** Tells of the endpoint's properties, which cannot be loaded without Actuator. */
    record ValuePolicy(boolean mayBeShown) {}

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass({Endpoint.class, ConditionalOnAvailableEndpoint.class})
    @ConditionalOnAvailableEndpoint(TopologyEndpoint.class)
    @EnableConfigurationProperties(TopologyEndpointProperties.class)
    @ImportRuntimeHints(PageFiles.class)
    static final class Endpoints {

        @Bean
        ValuePolicy kedgeValuePolicy(TopologyEndpointProperties properties) {
            return new ValuePolicy(properties.showValues() != Show.NEVER);
        }

        @Bean
        ParametersAdvisor kedgeEndpointParameters() {
            return new ParametersAdvisor();
        }

        @Bean
        TopologyEndpoint topologyEndpoint(
                ObserveFeature feature,
                TopologyOperations operations,
                TopologyEndpointProperties properties,
                ObjectProvider<EndpointAccessResolver> rules) {
            boolean writable = rules.stream()
                    .anyMatch(rule -> rule.accessFor(EndpointId.of(TopologyEndpoint.ID), Access.READ_ONLY)
                            == Access.UNRESTRICTED);
            return new TopologyEndpoint(feature::observer, operations, properties.showValues(), writable);
        }

        @Bean
        @ConditionalOnAvailableEndpoint(exposure = EndpointExposure.WEB)
        TopologyWebExtension topologyWebExtension(TopologyEndpoint endpoint, TopologyEndpointProperties properties) {
            return new TopologyWebExtension(endpoint, properties.showValues(), properties.roles());
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterRegistry.class)
    static final class Meters {

        @Bean
        ObserveFeature.Reporter kedgeMeters(ObjectProvider<MeterRegistry> registries) {
            return observer -> registries.ifUnique(registry -> TopologyMeters.register(observer, registry));
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass({HealthIndicator.class, ConditionalOnEnabledHealthIndicator.class})
    static final class Health {

        @Bean
        @ConditionalOnEnabledHealthIndicator("topology")
        HealthIndicator topologyHealthIndicator(ObserveFeature feature) {
            return new TopologyHealthIndicator(feature::observer);
        }

        @Bean
        @ConditionalOnEnabledHealthIndicator("topology")
        HealthIndicator topologyReadinessHealthIndicator(Assembly assembly, KedgeProperties properties) {
            return new ReadinessIndicator(assembly::engine, properties.autoStartup());
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass({HealthEndpointGroupsPostProcessor.class, Endpoint.class})
    static final class Probes {

        @Bean
        HealthEndpointGroupsPostProcessor kedgeProbes(Environment environment) {
            Map<String, String> members =
                    new HashMap<>(Map.of("liveness", "topology", "readiness", "topologyReadiness"));
            members.entrySet().removeIf(member -> {
                Set<String> excluded = Binder.get(environment)
                        .bind(
                                "management.endpoint.health.group." + member.getKey() + ".exclude",
                                Bindable.setOf(String.class))
                        .orElseGet(Set::of);
                return excluded.contains(member.getValue()) || excluded.contains("*");
            });
            return groups -> new ProbeGroups(groups, members);
        }
    }
}
