package dev.kedge.autoconfigure;

import dev.kedge.internal.assembly.Assembly;
import dev.kedge.internal.assembly.ChangeFeature;
import dev.kedge.internal.state.change.ChangeCheck;
import org.springframework.aot.hint.annotation.RegisterReflectionForBinding;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.Order;

/** The comparison of each start with what earlier releases of the application left. */
@AutoConfiguration(after = KedgeAutoConfiguration.class)
@ConditionalOnBean(Assembly.class)
@RegisterReflectionForBinding(classNames = "dev.kedge.internal.state.change.TopologyRow$Content")
@EnableConfigurationProperties(StateProperties.class)
public final class KedgeChangeAutoConfiguration {

    KedgeChangeAutoConfiguration() {}

    @Bean
    @Order(ChangeFeature.ORDER)
    ChangeFeature kedgeChanges(StateProperties properties, BeanFactory beans) {
        StateProperties.Changes changes = properties.state().changes();
        return new ChangeFeature(
                new ChangeCheck.Decisions(changes.accept(), changes.drop()),
                properties.state().retention(),
                beans);
    }
}
