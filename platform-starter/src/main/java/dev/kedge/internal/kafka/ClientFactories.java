package dev.kedge.internal.kafka;

import dev.kedge.InvalidTopologyException;
import dev.kedge.internal.graph.Problems;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.ProducerFactory;

/**
 * Makes {@link Clients} from the application's factory beans. An annotation names only a consumer factory or only a
 * producer factory. The other is made from its connection and login, since an address alone does not tell which cluster
 * another bean leads to. Equal questions get the same instance. Thread-safe.
 */
public final class ClientFactories {

    private final ListableBeanFactory beans;
    private final @Nullable ConsumerFactory<?, ?> consumers;
    private final @Nullable ProducerFactory<?, ?> producers;
    private final Clients byDefault;
    private final Map<Object, Clients> byFactory = new ConcurrentHashMap<>();

    /**
     * The other parameters are those of {@link Clients}.
     *
     * @param consumers the default bean; null if there are several and none is primary, as for {@code producers}
     */
    public ClientFactories(
            ListableBeanFactory beans,
            @Nullable ConsumerFactory<?, ?> consumers,
            @Nullable ProducerFactory<?, ?> producers,
            Map<String, Object> adminConfig,
            boolean isolationIsSet,
            String name) {
        this.beans = beans;
        this.consumers = consumers;
        this.producers = producers;
        if (consumers != null) {
            ProducerFactory<?, ?> writing = producers == null ? producersLike(consumers) : producers;
            this.byDefault = new Clients(consumers, writing, adminConfig, isolationIsSet, name);
        } else if (producers != null) {
            this.byDefault = new Clients(consumersLike(producers), producers, adminConfig, isolationIsSet, name);
        } else {
            throw new InvalidTopologyException(List.of(
                    ("There are the consumer factories %s and the producer factories %s, and none is primary. Mark those"
                                    + " of one cluster as @Primary, and name the others in @Spout(consumerFactory) and"
                                    + " @Publish(producerFactory). Kedge keeps its hops on the primary cluster.")
                            .formatted(namesOf(ConsumerFactory.class), namesOf(ProducerFactory.class))));
        }
    }

    /** For hops, and for the letters of what has no source record. */
    public Clients byDefault() {
        return byDefault;
    }

    /**
     * For a spout and its dead letters.
     *
     * @throws IllegalArgumentException with a wiring error, if there is no such bean or no default one
     */
    public Clients reading(@Nullable String consumerFactory) {
        if (consumerFactory == null) {
            requireDefault(consumers, ConsumerFactory.class, "consumerFactory");
            return byDefault;
        }
        ConsumerFactory<?, ?> named = bean(consumerFactory, ConsumerFactory.class);
        boolean atHome = byDefault.isOneCluster()
                && Clients.connectAlike(
                        named.getConfigurationProperties(),
                        byDefault.applicationConsumers().getConfigurationProperties());
        if (atHome && named == consumers) {
            return byDefault;
        }
        return byFactory.computeIfAbsent(
                named,
                any -> byDefault.with(named, atHome ? byDefault.applicationProducers() : producersLike(named), atHome));
    }

    /** As {@link #reading}, for a published topic. */
    public Clients writing(@Nullable String producerFactory) {
        if (producerFactory == null) {
            requireDefault(producers, ProducerFactory.class, "producerFactory");
            return byDefault;
        }
        ProducerFactory<?, ?> named = bean(producerFactory, ProducerFactory.class);
        boolean atHome = Clients.connectAlike(
                named.getConfigurationProperties(),
                byDefault.applicationProducers().getConfigurationProperties());
        return named == producers
                ? byDefault
                : byFactory.computeIfAbsent(named, any -> byDefault.with(consumersLike(named), named, atHome));
    }

    private void requireDefault(@Nullable Object factory, Class<?> type, String attribute) {
        if (factory == null) {
            throw new IllegalArgumentException("there are the %s beans %s, and none is primary. Name one as its %s."
                    .formatted(type.getSimpleName(), namesOf(type), attribute));
        }
    }

    private <T> T bean(String name, Class<T> type) {
        if (!beans.containsBean(name) || !type.isInstance(beans.getBean(name))) {
            throw new IllegalArgumentException("there is no %s bean '%s'.%s"
                    .formatted(type.getSimpleName(), name, Problems.suggest(name, namesOf(type))));
        }
        return beans.getBean(name, type);
    }

    private List<String> namesOf(Class<?> type) {
        return List.of(BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, type));
    }

    private static ProducerFactory<?, ?> producersLike(ConsumerFactory<?, ?> factory) {
        return new DefaultKafkaProducerFactory<>(Clients.connectionOf(factory.getConfigurationProperties()));
    }

    private static ConsumerFactory<?, ?> consumersLike(ProducerFactory<?, ?> factory) {
        return new DefaultKafkaConsumerFactory<>(Clients.connectionOf(factory.getConfigurationProperties()));
    }
}
