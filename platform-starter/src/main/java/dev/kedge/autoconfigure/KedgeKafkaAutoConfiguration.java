package dev.kedge.autoconfigure;

import dev.kedge.internal.assembly.Assembly;
import dev.kedge.internal.assembly.KafkaFeature;
import dev.kedge.internal.assembly.ReplayRetentionCheck;
import dev.kedge.internal.assembly.Settings;
import dev.kedge.internal.binding.Expressions;
import dev.kedge.internal.codec.json.JsonCodec;
import dev.kedge.internal.kafka.ClientFactories;
import dev.kedge.internal.kafka.Codecs;
import dev.kedge.internal.kafka.Kafka;
import dev.kedge.internal.kafka.ListenerSettings;
import java.util.Map;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.kafka.autoconfigure.KafkaAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.kafka.core.ProducerFactory;
import tools.jackson.databind.json.JsonMapper;

/** Connects the topology to Kafka, through the application's own client factories. */
@AutoConfiguration(after = {KedgeAutoConfiguration.class, KafkaAutoConfiguration.class})
@ConditionalOnBean({Assembly.class, ConsumerFactory.class, ProducerFactory.class})
@EnableConfigurationProperties({KedgeKafkaProperties.class, StateProperties.class})
public final class KedgeKafkaAutoConfiguration {

    KedgeKafkaAutoConfiguration() {}

    /** Of several factories, the default is the primary one, or else the one with the name that Boot would give it. */
    @Bean
    Kafka kedgeKafka(
            ObjectProvider<ConsumerFactory<?, ?>> kafkaConsumerFactory,
            ObjectProvider<ProducerFactory<?, ?>> kafkaProducerFactory,
            ObjectProvider<KafkaAdmin> admins,
            ObjectProvider<JsonMapper> mapper,
            Settings settings,
            ListenerSettings listeners,
            KedgeKafkaProperties properties,
            Environment environment,
            ConfigurableListableBeanFactory beans) {
        KafkaAdmin admin = admins.getIfUnique();
        ClientFactories factories = new ClientFactories(
                beans,
                kafkaConsumerFactory.getIfUnique(),
                kafkaProducerFactory.getIfUnique(),
                admin == null ? Map.of() : admin.getConfigurationProperties(),
                isIsolationSet(Binder.get(environment)),
                settings.name());
        JsonCodec json = new JsonCodec(mapper.getIfUnique(JsonMapper::shared));
        return new Kafka(
                factories,
                properties.toSettings(settings),
                clients -> new Codecs(clients, json, listeners, beans::createBean));
    }

    private static boolean isIsolationSet(Binder binder) {
        return binder.bind("spring.kafka.consumer.isolation-level", String.class)
                        .isBound()
                || binder.bind("spring.kafka.consumer.properties.isolation.level", String.class)
                        .isBound()
                || binder.bind("spring.kafka.properties.isolation.level", String.class)
                        .isBound();
    }

    @Bean
    ReplayRetentionCheck kedgeReplayRetentionCheck(
            Kafka kafka, KedgeKafkaProperties properties, StateProperties state) {
        return new ReplayRetentionCheck(kafka, state.state().retention(), !properties.replayPastRetention());
    }

    @Bean
    KafkaFeature kedgeKafkaFeature(Kafka kafka, Environment environment, ConfigurableListableBeanFactory beans) {
        return new KafkaFeature(kafka, new Expressions(environment, beans));
    }
}
