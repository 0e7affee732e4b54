package dev.kedge;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a handler with two {@link Input}s an interval join. It takes a payload of each, in the order of the inputs, and
 * is called once for each pair with equal keys whose event times differ by at most {@link #within}. What it emits has
 * the later of the two times.
 *
 * <p>If one parameter is {@code @Nullable}, each tuple of the other input that finds no partner gets one call with null
 * there, once the watermark has passed its time plus {@code within}. A key that is null, or has a null field, matches
 * nothing. A tuple behind the watermark goes on as it came, on the stream {@code late-0} or {@code late-1}.
 */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@Documented
public @interface Join {

    /** The most that the times of a pair may differ by, such as {@code 30m}. */
    String within();

    /** How far a tuple may be behind the newest earlier record of its partition and still be joined. */
    String lateness() default "0s";

    /**
     * The input that has at most one tuple for a key, as orders have for an order's id, named by its {@link Input#from}
     * or its {@link Input#stream}.
     * A tuple of the other input is then kept only until it has met that one. A second tuple for a key of this input is
     * dead-lettered, for as long as the first is kept.
     */
    String unique() default "";
}
