package dev.kedge.autoconfigure;

import dev.kedge.internal.assembly.EventTimeWatch;
import dev.kedge.internal.assembly.Feature;
import dev.kedge.internal.kafka.ListenerSettings;
import dev.kedge.internal.spi.Warnings;
import java.util.Locale;
import java.util.stream.Stream;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.annotation.Order;
import org.springframework.core.env.Environment;

/** How spouts read, with a broker and in the test kit alike. */
@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties(KedgeKafkaProperties.class)
final class ReadingConfiguration {

    @Bean
    ListenerSettings kedgeListenerSettings(
            ListableBeanFactory beans, Environment environment, KedgeKafkaProperties properties, Warnings warnings) {
        Binder binder = Binder.get(environment);
        return new ListenerSettings(
                beans, feature -> isSet(feature, binder), properties.followListenerSettings(), warnings);
    }

    private static boolean isSet(Enum<?> feature, Binder binder) {
        String name = feature.name().toLowerCase(Locale.ROOT).replace('_', '-');
        return Stream.of("deserialization", "read", "datatype.enum", "datatype.datetime")
                .anyMatch(group -> binder.bind("spring.jackson." + group + "." + name, String.class)
                        .isBound());
    }

    @Bean
    @Order(Feature.SUPPLY - 1)
    EventTimeWatch kedgeEventTimeWatch(Warnings warnings) {
        return new EventTimeWatch(warnings);
    }
}
