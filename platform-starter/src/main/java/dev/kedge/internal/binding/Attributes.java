package dev.kedge.internal.binding;

import dev.kedge.RetryPolicy;
import dev.kedge.internal.graph.Problems;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.annotation.AnnotatedElementUtils;

/** Reads the attributes of the annotations at one class or method, and notes what is wrong with them. */
final class Attributes {

    private static final Duration SHORTEST = Duration.ofMillis(1);

    /** Keeps every deadline far from overflowing a count of nanoseconds. */
    private static final Duration LONGEST = Duration.ofDays(36_500);

    private final UnaryOperator<String> placeholders;
    private final Problems problems;
    private final String where;

    Attributes(UnaryOperator<String> placeholders, Problems problems, String where) {
        this.placeholders = placeholders;
        this.problems = problems;
        this.where = where;
    }

    Attributes at(Method method) {
        return new Attributes(placeholders, problems, where + "#" + method.getName());
    }

    String where() {
        return where;
    }

    void problem(String text) {
        problems.add(where, text);
    }

    void require(boolean condition, String otherwise) {
        if (!condition) {
            problem(otherwise);
        }
    }

    String text(String raw) {
        try {
            return placeholders.apply(raw);
        } catch (IllegalArgumentException e) {
            problem(e.getMessage() + ".");
            return raw;
        }
    }

    /** Whether {@link #text} has reported it already. */
    static boolean isUnresolved(String text) {
        return text.contains("${") || Expressions.hasSpel(text);
    }

    /** Null when it is empty. */
    @Nullable
    Pattern optionalPattern(String attribute, String raw) {
        String text = text(raw);
        try {
            return text.isEmpty() ? null : Pattern.compile(isUnresolved(text) ? Pattern.quote(text) : text);
        } catch (PatternSyntaxException e) {
            problem("%s is '%s', which is no regular expression: %s.".formatted(attribute, text, e.getDescription()));
            return Pattern.compile(Pattern.quote(text));
        }
    }

    /** Null when it is empty. */
    @Nullable
    String optionalText(String raw) {
        String text = text(raw);
        return text.isEmpty() ? null : text;
    }

    /** A placeholder or an expression may hold several, with commas between them. */
    List<String> texts(String[] raw) {
        return Arrays.stream(raw)
                .flatMap(each -> Arrays.stream(text(each).split(",", -1)))
                .map(String::strip)
                .toList();
    }

    Duration positive(String attribute, String raw) {
        return duration(attribute, raw, SHORTEST);
    }

    Duration notNegative(String attribute, String raw) {
        return duration(attribute, raw, Duration.ZERO);
    }

    /** Null when it is empty. */
    @Nullable
    Duration optionalDuration(String attribute, String raw) {
        return text(raw).isEmpty() ? null : notNegative(attribute, raw);
    }

    private Duration duration(String attribute, String raw, Duration shortest) {
        String text = text(raw);
        if (isUnresolved(text)) {
            return SHORTEST;
        }
        try {
            Duration duration = DurationStyle.detectAndParse(text);
            if (text.matches("[+-]?\\d+M")) {
                problems.warn(
                        where,
                        "%s is '%s', and M is minutes, not months. Write '%s' for minutes, or a number of days."
                                .formatted(attribute, text, text.replace('M', 'm')));
            }
            if (duration.compareTo(shortest) >= 0 && duration.compareTo(LONGEST) <= 0) {
                return duration;
            }
            problem("%s is '%s'; it must be from %dms to %dd."
                    .formatted(attribute, text, shortest.toMillis(), LONGEST.toDays()));
        } catch (IllegalArgumentException e) {
            problem("%s is '%s', which is no duration; write it like 500ms, 10s or 1m.".formatted(attribute, text));
        }
        return SHORTEST;
    }

    /** Null for the default, {@code void}. */
    @Nullable
    Class<?> implementation(String attribute, Class<?> given, Class<?> required) {
        if (given == void.class) {
            return null;
        }
        require(
                required.isAssignableFrom(given),
                "%s is %s, which is no %s.".formatted(attribute, given.getName(), required.getName()));
        return given;
    }

    RetryOverrides retryPolicy(AnnotatedElement element) {
        RetryPolicy policy = AnnotatedElementUtils.findMergedAnnotation(element, RetryPolicy.class);
        if (policy == null) {
            return RetryOverrides.NONE;
        }
        require(policy.attempts() >= 0, "attempts is " + policy.attempts() + "; it must be at least 1.");
        return new RetryOverrides(
                policy.attempts() == 0 ? null : policy.attempts(),
                optionalDuration("backoff", policy.backoff()),
                optionalDuration("maxBackoff", policy.maxBackoff()),
                optionalDuration("maxOutage", policy.maxOutage()),
                List.of(policy.fatal()),
                List.of(policy.outage()));
    }
}
