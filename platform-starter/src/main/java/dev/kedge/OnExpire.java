package dev.kedge;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * The method of a {@link Bolt} that takes an {@link Expired} value when its {@link State#expireAt timer} passes, and
 * emits like a handler. What it emits is stored, and sent at least once.
 *
 * <p>It may take the key's {@link StateMap}, and its {@link State}, which has just been cleared. No tuple of the key comes
 * between the clearing and the call. It may set the timer again, to a later time.
 */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@Documented
public @interface OnExpire {}
