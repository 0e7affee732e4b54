package dev.kedge.internal.observe;

import dev.kedge.Letter;
import java.time.Instant;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which dead letters a request means: those that meet all that it gives.
 *
 * @param exception a part of the error's class
 * @param error a part of the error's class and message
 * @param key all of the key, as {@link Labels#ofWhole} spells it
 */
record LetterFilter(
        Set<String> ids,
        @Nullable String component,
        @Nullable String exception,
        @Nullable String error,
        @Nullable String key,
        @Nullable Instant since,
        @Nullable Instant before)
        implements Predicate<Letter> {

    static LetterFilter of(Parameters parameters, boolean valuesShown) {
        return new LetterFilter(
                Set.copyOf(parameters.list("ids")),
                parameters.optional("component"),
                parameters.optional("exception"),
                parameters.confidential("error", valuesShown),
                parameters.confidential("key", valuesShown),
                parameters.time("since"),
                parameters.time("before"));
    }

    boolean passesAll() {
        return ids.isEmpty()
                && Stream.of(component, exception, error, key, since, before).allMatch(Objects::isNull);
    }

    /** The key is last, since it must be decoded. */
    @Override
    public boolean test(Letter letter) {
        return (ids.isEmpty() || ids.contains(letter.id()))
                && (since == null || !letter.time().isBefore(since))
                && (before == null || letter.time().isBefore(before))
                && (component == null || component.equals(letter.component()))
                && (exception == null || contains(LetterReport.exceptionOf(letter), exception))
                && (error == null || contains(letter.error(), error))
                && (key == null || hasKey(letter));
    }

    private boolean hasKey(Letter letter) {
        Object its = letter.key();
        return its != null && Labels.ofWhole(its).equals(key);
    }

    private static boolean contains(@Nullable String text, String part) {
        return text != null && text.toLowerCase(Locale.ROOT).contains(part.toLowerCase(Locale.ROOT));
    }
}
