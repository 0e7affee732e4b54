package dev.kedge;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * The method of a Kafka {@link Spout} that turns a record into tuples. It emits like an {@link Input} handler, and must
 * not block. It is called again when the record is retried or replayed.
 *
 * <p>It takes the decoded value as {@code T}, {@code Optional<T>}, {@code Message<T>} or {@code ConsumerRecord<K, T>}.
 * {@code @Payload(required = false)}, {@code @Valid}, {@code @Header}, {@code @Headers} and
 * {@code ConsumerRecordMetadata} mean what they do on a {@code @KafkaListener}.
 */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@Documented
public @interface Read {}
