package dev.kedge;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Writes one of the component's streams to a Kafka topic. A tuple is acked when the broker has confirmed it. Spring's
 * {@code KafkaNull.INSTANCE} is written as a tombstone, and a {@code Message} as its payload with its headers.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Documented
@Repeatable(Publish.List.class)
public @interface Publish {

    /** The stream to write. */
    String stream() default "default";

    /** The topic to write to. */
    String topic();

    /** The name of the {@code ProducerFactory} bean to write with; by default the only or the primary one. */
    String producerFactory() default "";

    /** The field that is the record's key; by default the tuple's key. */
    String key() default "";

    /** A Kafka {@code Serializer} for values, in place of the application's. */
    Class<?> serializer() default void.class;

    /**
     * Whether a {@code read_committed} consumer sees each tuple once, whatever is killed, replayed or read again. A tuple
     * is then acked when it is in an outbox in the state store, from which Kafka transactions send it. The stream's
     * tuples must have a stable identity, as those for {@link State} must.
     */
    boolean exactlyOnce() default false;

    /**
     * Whether each record gets the header {@code kedge-tuple-id}, by which a consumer can drop repeats. It is the same
     * whenever a tuple is written again, and differs between tuples and between applications. It needs no store, but the
     * stream's tuples must have a stable identity.
     */
    boolean idHeader() default false;

    /** Holds the publications of a component that has several. */
    @Target(ElementType.TYPE)
    @Retention(RetentionPolicy.RUNTIME)
    @Documented
    @interface List {
        /** The publications. */
        Publish[] value();
    }
}
