package dev.kedge;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Gives a {@link Bolt} one {@link State} per key and window of event time. Windows are {@code [start, end)}. Give
 * either a {@link #size} or a {@link #gap}. All the bolt's inputs fold into the same pane, which goes to its {@link WindowEnd} method.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Documented
public @interface Windowed {

    /** The length of a window, such as {@code 1m}. Without a {@link #zone}, windows are aligned to the epoch. */
    String size() default "";

    /**
     * Makes the windows sessions: from a key's first tuple to its last plus this gap. Tuples that are a whole gap apart
     * are in two. The bolt needs a {@link Merge} method.
     */
    String gap() default "";

    /**
     * Makes the windows follow the calendar of a time zone, such as {@code Europe/Berlin}. The size and slide are then
     * days ({@code 1d}), weeks from Monday ({@code 1w}) or months ({@code 1mo}).
     */
    String zone() default "";

    /**
     * The time between the starts of two windows; by default the size. With a shorter slide a handler may not emit,
     * and is called once for each window that holds the tuple, unless the bolt has a {@link Merge} method.
     */
    String slide() default "";

    /** How far a tuple may be behind the newest earlier record of its partition and still be counted. */
    String lateness() default "0s";

    /** The stream for tuples that come after their window has closed. They go on as they came. */
    String lateStream() default "late";
}
