package dev.kedge;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Limits how often a bolt's method is called, retries included, in all tasks and replicas together. A tuple that waits
 * for its turn holds no thread and cannot time out.
 *
 * <p>It applies to {@link Input}, {@link WindowEnd} and {@link OnExpire} methods. On a class, it is one limit for all of
 * those that have none of their own. {@code kedge.components.<name>.rate-limit} replaces all of a bolt's limits with one.
 */
@Target({ElementType.METHOD, ElementType.TYPE})
@Retention(RetentionPolicy.RUNTIME)
@Documented
public @interface RateLimit {

    /** The most calls in a second, a minute or an hour, like {@code 50/s}, {@code 600/m} or {@code 1000/h}. */
    String value();
}
