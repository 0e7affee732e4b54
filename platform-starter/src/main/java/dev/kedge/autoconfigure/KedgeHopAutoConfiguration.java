package dev.kedge.autoconfigure;

import dev.kedge.internal.assembly.Feature;
import dev.kedge.internal.assembly.HopFeature;
import dev.kedge.internal.assembly.KafkaFeature;
import dev.kedge.internal.codec.schema.ValueCodecs;
import dev.kedge.internal.codec.wire.WireFormat;
import dev.kedge.internal.kafka.Kafka;
import dev.kedge.internal.spi.ChangedInputs;
import dev.kedge.internal.spi.Warnings;
import java.util.List;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.Order;

/** Edges between replicas, and the guards against running replicas without them. */
@AutoConfiguration(after = KedgeKafkaAutoConfiguration.class)
@ConditionalOnBean(KafkaFeature.class)
@EnableConfigurationProperties(HopProperties.class)
public final class KedgeHopAutoConfiguration {

    KedgeHopAutoConfiguration() {}

    @Bean
    @Order(Feature.HOPS)
    HopFeature kedgeHops(
            Kafka kafka,
            KafkaFeature spouts,
            ObjectProvider<KryoCustomizer> customizers,
            HopProperties properties,
            Warnings warnings,
            BeanFactory beans) {
        List<KryoCustomizer> ordered = customizers.orderedStream().toList();
        return new HopFeature(
                kafka,
                spouts,
                new WireFormat.Context(
                        kryo -> ordered.forEach(customizer -> customizer.customize(kryo)),
                        ValueCodecs.of(beans),
                        warnings),
                (bolt, tupleId) -> beans.getBeanProvider(ChangedInputs.class)
                        .getIfAvailable(() -> ChangedInputs.NONE)
                        .inputFor(bolt, tupleId),
                properties.distributed(),
                properties.hops().partitions());
    }
}
