package dev.kedge.internal.engine;

import java.time.Duration;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A number of calls in a period. */
public record Rate(int calls, Duration period) {

    private static final Pattern FORM = Pattern.compile("([1-9][0-9]{0,8})/([smh])");
    private static final Map<String, Duration> PERIODS =
            Map.of("s", Duration.ofSeconds(1), "m", Duration.ofMinutes(1), "h", Duration.ofHours(1));

    /** Reads text like {@code 50/s}, or throws an {@link IllegalArgumentException} with the end of a sentence about it. */
    public static Rate parse(String text) {
        Matcher form = FORM.matcher(text.strip());
        Duration period = form.matches() ? PERIODS.get(form.group(2)) : null;
        if (period == null) {
            throw new IllegalArgumentException(
                    "is '%s', which is no rate; write it like 50/s, 600/m or 1000/h".formatted(text));
        }
        return new Rate(Integer.parseInt(form.group(1)), period);
    }
}
