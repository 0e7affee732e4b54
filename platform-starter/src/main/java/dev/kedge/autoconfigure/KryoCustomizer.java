package dev.kedge.autoconfigure;

import com.esotericsoftware.kryo.Kryo;

/**
 * A bean that registers more types to cross between replicas. The types that streams declare are registered without one;
 * it is needed for a class held in {@code Values}, an {@code Object} field or a non-sealed interface, for a class with a
 * transient field and no constructor without parameters, and to give a class a serializer of its own.
 *
 * <pre>{@code
 * @Bean
 * KryoCustomizer payments() {
 *     return kryo -> {
 *         kryo.register(CardPayment.class);
 *         kryo.register(Money.class, new MoneySerializer());
 *     };
 * }
 * }</pre>
 *
 * <p>A class's id derives from its name, so the order of registration does not matter. To be free to rename a class,
 * register it with an id of your own, below 65,536. Serializers that use Java serialization are refused.
 */
@FunctionalInterface
public interface KryoCustomizer {

    /** Called for each of several instances, which must all be given the same registrations. */
    void customize(Kryo kryo);
}
