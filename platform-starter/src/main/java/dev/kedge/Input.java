package dev.kedge;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a {@link Bolt}'s method the handler of a stream.
 *
 * <p>A handler takes, in any order: the payload, a {@link Tuple}, any number of {@link Emitter}s, a {@link State},
 * a {@link StateMap} and a {@link TaskContext}. It returns {@code void}, a value (null for none), an {@code Optional}, a {@code Collection}
 * (each element is emitted), or a {@code CompletionStage} of these.
 *
 * <p>When the handler returns, its emits are released and its input is acked. When it throws, its emits are dropped and
 * it is called again as its {@link RetryPolicy} says, while later tuples with the same key wait.
 */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@Documented
@Repeatable(Input.List.class)
public @interface Input {

    /** The name of the spout or bolt that emits the stream. */
    String from();

    /** The name of the stream. */
    String stream() default "default";

    /** Which task gets each tuple. {@link #groupBy} implies {@code FIELDS}, and {@link #custom} {@code CUSTOM}. */
    Grouping grouping() default Grouping.INHERIT;

    /** The fields whose values are the tuple's key from here on. */
    String[] groupBy() default {};

    /** Chooses the tasks. Spring builds one instance for each sending task. */
    Class<? extends CustomGrouping> custom() default CustomGrouping.class;

    /** Keeps this edge inside the replica, for input that is already partitioned by its key. */
    boolean local() default false;

    /**
     * Leaves it to the bolt to call {@link Tuple#ack()} or {@link Tuple#fail()}, within the message timeout. Emits are
     * released at once, and a throw replays the whole tree. The handler takes the {@link Tuple}; it cannot take
     * {@link State}, be {@link Idempotent} or return a stage.
     */
    boolean manualAck() default false;

    /** Holds the inputs of a handler that has several. */
    @Target(ElementType.METHOD)
    @Retention(RetentionPolicy.RUNTIME)
    @Documented
    @interface List {
        /** The inputs. */
        Input[] value();
    }
}
