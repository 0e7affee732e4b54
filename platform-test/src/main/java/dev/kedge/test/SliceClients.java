package dev.kedge.test;

import dev.kedge.internal.binding.KafkaInput;
import dev.kedge.internal.binding.Publication;
import dev.kedge.internal.kafka.ClientFactories;
import dev.kedge.internal.kafka.Clients;
import dev.kedge.internal.kafka.Codecs;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;

/** The serializers of the application's factories. For a factory bean that the test leaves out, the default ones stand in. */
final class SliceClients implements AutoCloseable {

    private final ClientFactories factories;
    private final BeanFactory beans;
    private final HandedValues handed;
    private final Function<Clients, Codecs> newCodecs;
    private final Map<Clients, Codecs> codecs = new HashMap<>();

    SliceClients(
            ClientFactories factories, BeanFactory beans, HandedValues handed, Function<Clients, Codecs> newCodecs) {
        this.handed = handed;
        this.factories = factories;
        this.beans = beans;
        this.newCodecs = newCodecs;
    }

    Clients reading(KafkaInput spout) {
        return isLeftOut(spout.consumerFactory()) ? factories.byDefault() : factories.reading(spout.consumerFactory());
    }

    Clients writing(Publication publication) {
        String factory = publication.producerFactory();
        return isLeftOut(factory) ? factories.byDefault() : factories.writing(factory);
    }

    private boolean isLeftOut(@Nullable String factory) {
        return factory != null && !beans.containsBean(factory);
    }

    Codecs codecsOf(Clients clients) {
        return codecs.computeIfAbsent(clients, newCodecs);
    }

    HandedValues handed() {
        return handed;
    }

    /** For what a test sends. */
    Codecs sending() {
        return codecsOf(factories.byDefault());
    }

    @Override
    public void close() {
        codecs.values().forEach(Codecs::closeAll);
    }
}
