package dev.kedge.internal.binding;

import java.util.Collection;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.BeanExpressionException;
import org.springframework.beans.factory.config.BeanExpressionContext;
import org.springframework.beans.factory.config.BeanExpressionResolver;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.Environment;
import org.springframework.util.CollectionUtils;

/**
 * Resolves an annotation's attribute as a listener's is: first its placeholders, and then its SpEL. An array or a
 * collection becomes text with commas in it. What cannot be resolved throws {@link IllegalArgumentException}.
 */
public record Expressions(Environment environment, ConfigurableBeanFactory beans) implements UnaryOperator<String> {

    private static final Logger LOG = LoggerFactory.getLogger(Expressions.class);

    public static boolean hasSpel(String text) {
        return text.contains("#{");
    }

    @Override
    public String apply(String raw) {
        return evaluate(withPlaceholders(raw));
    }

    public String evaluate(String text) {
        BeanExpressionResolver resolver = beans.getBeanExpressionResolver();
        if (resolver == null || !hasSpel(text)) {
            return text;
        }
        try {
            return textOf(resolver.evaluate(text, new BeanExpressionContext(beans, null)));
        } catch (BeanExpressionException e) {
            String reason = text.contains("__listener")
                    ? "there is no __listener, since each task has an instance of its own. Refer to another bean"
                    : NestedExceptionUtils.getMostSpecificCause(e).getMessage();
            throw new IllegalArgumentException("'" + text + "' cannot be evaluated: " + reason, e);
        }
    }

    /** The environment comes before a placeholder configurer's own files, since it alone was asked in the first release. */
    public String withPlaceholders(String raw) {
        if (!raw.contains("${")) {
            return raw;
        }
        String configured = Objects.requireNonNullElse(beans.resolveEmbeddedValue(raw), "");
        String text;
        try {
            text = environment.resolveRequiredPlaceholders(raw);
        } catch (IllegalArgumentException e) {
            if (configured.contains("${")) {
                throw e;
            }
            return configured;
        }
        if (!text.equals(configured)) {
            LOG.warn("Kedge takes '{}' from the environment, but a placeholder configurer gives another value", raw);
        }
        return text;
    }

    private static String textOf(@Nullable Object value) {
        if (value instanceof Pattern pattern) {
            return textOf(pattern);
        }
        Object items = value instanceof Object[] ? CollectionUtils.arrayToList(value) : value;
        return items instanceof Collection<?> several
                ? several.stream().map(Expressions::textOf).collect(Collectors.joining(","))
                : Objects.toString(value, "");
    }

    /** No other flag changes what a topic's name matches. */
    private static String textOf(Pattern pattern) {
        boolean literal = (pattern.flags() & Pattern.LITERAL) != 0;
        return ((pattern.flags() & Pattern.CASE_INSENSITIVE) == 0 ? "" : "(?i)")
                + (literal || (pattern.flags() & Pattern.COMMENTS) == 0 ? "" : "(?x)")
                + (literal ? Pattern.quote(pattern.pattern()) : pattern.pattern());
    }
}
