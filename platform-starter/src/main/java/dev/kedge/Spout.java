package dev.kedge;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.concurrent.TimeUnit;
import org.springframework.core.annotation.AliasFor;
import org.springframework.stereotype.Component;

/**
 * A bean that brings records into the topology. With {@link #topics} or a {@link #topicPattern} it reads Kafka through its
 * {@link Read} method; without, it implements {@link Source}.
 *
 * <p>Each task has an instance of its own and calls it from one thread at a time, so a spout cannot be injected into
 * other beans.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Documented
@Component
public @interface Spout {

    /** Alias for {@link #name}. */
    @AliasFor("name")
    String value() default "";

    /**
     * The name that inputs, metrics and properties use; by default the class's simple name, uncapitalized. It must be
     * unique, and must not start with {@code __}. A new name changes the default {@link #groupId} and the ids of tuples, unless the spout says what it was called {@link #formerly}.
     */
    @AliasFor("value")
    String name() default "";

    /**
     * The name that the spout had first, if it has been renamed. It goes on using that name's group, offsets and dead
     * letters, and its tuples keep their ids. Nothing is moved, so the attribute stays, through later renames too.
     * Start-up stops if the new name's default group has offsets of its own, or if the former name is still declared.
     */
    String formerly() default "";

    /** The Kafka topics to read. */
    String[] topics() default {};

    /**
     * In place of {@link #topics}, a regular expression that their whole names match. Topics that appear later are read
     * too. It matches no dead-letter, replay or hop topic.
     */
    String topicPattern() default "";

    /**
     * The name of the {@code ConsumerFactory} bean to read with; by default the only or the primary one. The spout's dead
     * letters are kept on the cluster that it names.
     */
    String consumerFactory() default "";

    /** The consumer group; by default {@code <kedge.name>.<name>}, with the {@linkplain #formerly former} name if there is one. Name a listener's group to take it over. */
    String groupId() default "";

    /**
     * The number of tasks in each replica. A Kafka spout has one consumer per task.
     * {@code kedge.components.<name>.parallelism} overrides it.
     */
    int parallelism() default 1;

    /** The field of the emitted value that is its key; by default the Kafka key. */
    String key() default "";

    /**
     * The field of the emitted value that is its event time; by default the record's timestamp. The field holds an
     * {@code Instant}, {@code OffsetDateTime}, {@code ZonedDateTime}, {@code Date} or a number of
     * {@link #eventTimeUnit}s since 1970.
     */
    String eventTime() default "";

    /** The unit of an {@link #eventTime} field that holds a number. */
    TimeUnit eventTimeUnit() default TimeUnit.MILLISECONDS;

    /** A Kafka {@code Deserializer} for keys, in place of the application's. */
    Class<?> keyDeserializer() default void.class;

    /** A Kafka {@code Deserializer} for values, in place of the application's. */
    Class<?> valueDeserializer() default void.class;

    /**
     * Whether this spout carries rules or reference data. Every replica then reads the topics from the start, commits
     * nothing, and processes them to the end before the other spouts begin.
     */
    boolean broadcast() default false;
}
