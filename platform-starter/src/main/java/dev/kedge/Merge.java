package dev.kedge;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * The method of a {@link Windowed} bolt that combines two values of its {@link State}: {@code T merge(T earlier, T
 * later)}. Sessions need one, since a tuple can bridge two. With one, a sliding window's handler is called once for each
 * tuple, on the value of a slice of time, and a window's value is merged from its slices.
 *
 * <p>It may be called again for the same values, and may change and return either argument.
 */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@Documented
public @interface Merge {}
