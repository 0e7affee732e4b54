package dev.kedge.test;

import dev.kedge.autoconfigure.KryoCustomizer;
import dev.kedge.internal.assembly.Assembly;
import dev.kedge.internal.assembly.Settings;
import dev.kedge.internal.codec.json.JsonCodec;
import dev.kedge.internal.kafka.ClientFactories;
import dev.kedge.internal.kafka.Codecs;
import dev.kedge.internal.kafka.ListenerSettings;
import dev.kedge.internal.scheduler.VirtualScheduler;
import dev.kedge.internal.state.StateBrowser;
import java.time.Instant;
import java.util.Map;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.ProducerFactory;
import tools.jackson.databind.json.JsonMapper;

/** What stands in for threads, time and the broker. Kafka's factories supply only serializers, and never connect. */
@TestConfiguration(proxyBeanMethods = false)
final class SliceConfiguration {

    private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

    @Bean
    VirtualScheduler kedgeVirtualScheduler() {
        return new VirtualScheduler(0, START);
    }

    @Bean
    Inspector kedgeInspector() {
        return new Inspector();
    }

    @Bean
    SliceClients kedgeSliceClients(
            ObjectProvider<ConsumerFactory<?, ?>> kafkaConsumerFactory,
            ObjectProvider<ProducerFactory<?, ?>> kafkaProducerFactory,
            JsonMapper mapper,
            Settings settings,
            ListenerSettings listeners,
            ConfigurableListableBeanFactory beans) {
        JsonCodec json = new JsonCodec(mapper);
        HandedValues handed = new HandedValues();
        return new SliceClients(
                new ClientFactories(
                        beans,
                        kafkaConsumerFactory.getIfUnique(),
                        kafkaProducerFactory.getIfUnique(),
                        Map.of(),
                        false,
                        settings.name()),
                beans,
                handed,
                clients -> new Codecs(clients, json, listeners, type -> handed.around(beans.createBean(type))));
    }

    @Bean
    SentLog kedgeSentLog() {
        return new SentLog();
    }

    @Bean
    MemoryBroker kedgeMemoryBroker(SliceClients clients, Inspector inspector, SentLog log) {
        return new MemoryBroker(clients, inspector, log);
    }

    @Bean
    WireCheck kedgeWireCheck(Environment environment, ObjectProvider<KryoCustomizer> customizers) {
        return new WireCheck(environment.getProperty("kedge.distributed", Boolean.class, false), customizers);
    }

    @Bean
    TestTopology testTopology(
            Assembly assembly,
            VirtualScheduler scheduler,
            MemoryBroker broker,
            SentLog log,
            Inspector inspector,
            StateBrowser state) {
        return new VirtualTopology(assembly, scheduler, broker, log, inspector, state);
    }
}
