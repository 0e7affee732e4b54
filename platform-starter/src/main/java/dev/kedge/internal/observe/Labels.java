package dev.kedge.internal.observe;

import dev.kedge.Origin;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The spellings that tags, JSON, health and the log share. */
final class Labels {

    /** Actuator's stand-in for a value that may not be shown. */
    static final String HIDDEN = "******";

    static final String WHY_HIDDEN = "values are hidden from you (management.endpoint.topology.show-values)";

    private static final int LONGEST_VALUE = 200;
    private static final Pattern CONTROLS = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

    private Labels() {}

    static String of(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    static String of(Origin record) {
        String place = Objects.requireNonNullElse(record.topic(), record.spout());
        return place + '-' + record.partition() + '@' + record.offset();
    }

    /** The first record, and how many more there are. */
    static String of(List<Origin> records) {
        if (records.isEmpty()) {
            return "none";
        }
        return records.size() == 1 ? of(records.get(0)) : of(records.get(0)) + " +" + (records.size() - 1);
    }

    /** The start of the application's value, as text. */
    static String ofValue(@Nullable Object value) {
        String text;
        if (value instanceof byte[] bytes) {
            text = "0x" + HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, LONGEST_VALUE));
        } else if (value instanceof List<?> parts) {
            text = parts.stream().limit(LONGEST_VALUE).map(Labels::ofValue).collect(Collectors.joining(", ", "[", "]"));
        } else {
            text = String.valueOf(value);
        }
        return cut(text, LONGEST_VALUE);
    }

    /** All of the application's value, as text. */
    static String ofWhole(Object value) {
        return value instanceof byte[] bytes ? "0x" + HexFormat.of().formatHex(bytes) : value.toString();
    }

    /** The start of a caller's text, which cannot break or reorder a line of the log. */
    static String ofLine(@Nullable Object value) {
        return CONTROLS.matcher(cut(String.valueOf(value), 2_000)).replaceAll("?");
    }

    static String cut(String text, int longest) {
        if (text.length() <= longest) {
            return text;
        }
        boolean splitsPair = Character.isHighSurrogate(text.charAt(longest - 1));
        return text.substring(0, splitsPair ? longest - 1 : longest) + '…';
    }

    static String count(long number, String one, String many) {
        return String.format(Locale.ROOT, "%,d %s", number, number == 1 ? one : many);
    }

    /** To the microsecond. */
    static double millis(double nanos) {
        return Math.round(nanos / 1e3) / 1e3;
    }

    /** To four decimal places. */
    static double rounded(double number) {
        return Math.round(number * 1e4) / 1e4;
    }
}
