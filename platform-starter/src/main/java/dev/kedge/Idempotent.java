package dev.kedge;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes an {@link Input} handler take effect once. A different record that repeats a business key is skipped. When the
 * same record returns, the handler is skipped and what it emitted the first time is sent again.
 *
 * <p>If the handler is also {@code @Transactional} on the state store's {@code DataSource}, its own writes commit with
 * the key. Any other side effect is repeated if the process dies between the call and the commit.
 *
 * <p>Business keys are stored under the names of the bolt and the method, so renaming either forgets them. To
 * keep them, set {@link Bolt#formerly} or {@link #name}.
 */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@Documented
public @interface Idempotent {

    /** The fields of the business key; by default the key is {@link Tuple#id()}. */
    String[] value() default {};

    /**
     * The name that the business keys are stored under; by default the method's. When you rename the method, give its
     * earlier name here. Handlers never share keys: those of one name are told apart by their first inputs.
     */
    String name() default "";

    /** How long a key is remembered after its record is committed; by default {@code kedge.state.retention}. */
    String retention() default "";
}
