package dev.kedge;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.core.annotation.AliasFor;
import org.springframework.stereotype.Component;

/**
 * A bean that processes tuples in its {@link Input} methods.
 *
 * <p>Each task has an instance of its own, so a bolt cannot be injected into other beans; share a plain bean instead.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Documented
@Component
public @interface Bolt {

    /** Alias for {@link #name}. */
    @AliasFor("name")
    String value() default "";

    /**
     * The name that inputs, metrics, properties and stored state use; by default the class's simple name,
     * uncapitalized. It must be unique, and must not start with {@code __}. Under a new name, a bolt starts with no
     * state, unless it says what it was called {@link #formerly}.
     */
    @AliasFor("value")
    String name() default "";

    /**
     * The name that the bolt had first, if it has been renamed. It goes on using that name's state, timers, windows, hop
     * and dead letters, and its tuples keep their ids. Nothing is moved, so the attribute stays, through later renames
     * too. Start-up stops if the new name holds data of its own, or if the former one is still declared.
     */
    String formerly() default "";

    /** The number of tasks in each replica. {@code kedge.components.<name>.parallelism} overrides it. */
    int parallelism() default 1;

    /**
     * How many calls or incomplete stages each task runs at once, for different keys. With 1, only one thread is in an
     * instance at a time; with more, the bean must be thread-safe.
     * {@code kedge.components.<name>.concurrency} overrides it.
     */
    int concurrency() default 1;
}
