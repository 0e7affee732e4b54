package dev.kedge.internal.observe;

import dev.kedge.Letter;
import dev.kedge.Origin;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A dead letter, as the endpoint shows it.
 *
 * @param exception the class of its error
 * @param error that class and the message
 * @param stackTrace null while values are hidden, since it has the messages too
 */
public record LetterReport(
        String id,
        String time,
        @Nullable Origin origin,
        @Nullable String component,
        @Nullable String exception,
        @Nullable String error,
        @Nullable String stackTrace,
        @Nullable String key,
        @Nullable String value) {

    private static final int LONGEST_VALUE = 2_000;

    /** With a package, so that the first word of a bare message is not taken for a class, and shown. */
    private static final Pattern CLASS = Pattern.compile("((?:[a-z_]\\w*+\\.)++[A-Z][\\w$]*+)(:|$)");

    static LetterReport of(Letter letter, boolean valuesShown) {
        return new LetterReport(
                letter.id(),
                letter.time().toString(),
                letter.origin(),
                letter.component(),
                exceptionOf(letter),
                valuesShown ? letter.error() : Labels.HIDDEN,
                valuesShown ? letter.stackTrace() : null,
                valuesShown ? textOf(letter::key) : Labels.HIDDEN,
                valuesShown ? textOf(letter::value) : Labels.HIDDEN);
    }

    static @Nullable String exceptionOf(Letter letter) {
        String error = letter.error();
        Matcher start = CLASS.matcher(error == null ? "" : error);
        return start.lookingAt() ? start.group(1) : null;
    }

    /** The value may be what the handler failed on, so it may fail here too. */
    private static @Nullable String textOf(Supplier<@Nullable Object> part) {
        try {
            Object value = part.get();
            return value == null ? null : Labels.cut(Labels.ofWhole(value), LONGEST_VALUE);
        } catch (RuntimeException | StackOverflowError e) {
            return "(" + e.getClass().getName() + ")";
        }
    }
}
