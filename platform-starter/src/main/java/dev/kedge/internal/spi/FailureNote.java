package dev.kedge.internal.spi;

import dev.kedge.internal.engine.Failure;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.jspecify.annotations.Nullable;

/**
 * What a letter that is in no topic says of its failure.
 *
 * @param time epoch milliseconds
 */
public record FailureNote(
        @Nullable String component,
        @Nullable String error,
        @Nullable String stackTrace,
        long time) {

    private static final int LONGEST_ERROR = 1024;
    private static final int LONGEST_TRACE = 2048;

    public static FailureNote of(Failure failure, long time) {
        StringWriter trace = new StringWriter();
        failure.cause().printStackTrace(new PrintWriter(trace));
        return new FailureNote(
                failure.component(),
                cut(failure.cause().toString(), LONGEST_ERROR),
                cut(trace.toString(), LONGEST_TRACE),
                time);
    }

    private static String cut(String text, int most) {
        if (text.length() <= most) {
            return text;
        }
        return text.substring(0, Character.isHighSurrogate(text.charAt(most - 2)) ? most - 2 : most - 1) + '…';
    }
}
