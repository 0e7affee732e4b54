package dev.kedge.internal.binding;

import dev.kedge.Windowed;
import dev.kedge.internal.binding.Declaration.Windowing;
import dev.kedge.internal.graph.Problems;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a {@code @Windowed}. */
record WindowReader(Windowed windowed, Attributes at) {

    private static final Pattern PERIOD = Pattern.compile("([1-9]\\d{0,3})(d|w|mo)");
    private static final Map<String, ChronoUnit> UNITS =
            Map.of("d", ChronoUnit.DAYS, "w", ChronoUnit.WEEKS, "mo", ChronoUnit.MONTHS);
    private static final Length ONE_DAY = new Length(1, ChronoUnit.DAYS);

    private record Length(long count, ChronoUnit unit) {
        Duration average() {
            return unit.getDuration().multipliedBy(count);
        }
    }

    Windowing read() {
        String size = at.text(windowed.size());
        String slide = at.text(windowed.slide());
        String zone = at.text(windowed.zone());
        if (!at.text(windowed.gap()).isEmpty()) {
            at.require(
                    size.isEmpty() && slide.isEmpty() && zone.isEmpty(),
                    "with a gap its windows are sessions, which have no size, slide or zone.");
            Duration gap = at.positive("the gap", windowed.gap());
            return windowing(gap, gap, true, null);
        }
        if (size.isEmpty()) {
            at.problem("@Windowed needs a size, or a gap for sessions.");
            return windowing(ONE_DAY.average(), ONE_DAY.average(), false, null);
        }
        if (!zone.isEmpty()) {
            Length length = period("size", size);
            return inZone(zone, length, slide.isEmpty() ? length : period("slide", slide));
        }
        Duration length = duration("size", size);
        return windowing(length, slide.isEmpty() ? length : duration("slide", slide), false, null);
    }

    private Duration duration(String attribute, String text) {
        if (PERIOD.matcher(text).matches() && !text.endsWith("d")) {
            at.problem("the window's %s is '%s', and weeks and months need a zone, such as zone = \"UTC\"."
                    .formatted(attribute, text));
            return period(attribute, text).average();
        }
        return at.positive("the window's " + attribute, text);
    }

    private Length period(String attribute, String text) {
        Matcher period = PERIOD.matcher(text);
        if (period.matches()) {
            return new Length(Long.parseLong(period.group(1)), Objects.requireNonNull(UNITS.get(period.group(2))));
        }
        at.require(
                Attributes.isUnresolved(text),
                "the window's %s is '%s'. With a zone it must be whole days, weeks or months, like 1d, 1w or 1mo."
                        .formatted(attribute, text));
        return ONE_DAY;
    }

    private Windowing inZone(String zone, Length size, Length slide) {
        long slideUnit = slide.unit().getDuration().toSeconds();
        at.require(
                size.unit() == slide.unit()
                        || (size.unit() != ChronoUnit.MONTHS
                                && slide.unit() != ChronoUnit.MONTHS
                                && size.average().toSeconds() % slideUnit == 0),
                "the window's size must be a whole number of its slide's unit, which is "
                        + slide.unit().toString().toLowerCase(Locale.ROOT) + ".");
        Declaration.Calendar calendar = new Declaration.Calendar(
                zoneOf(zone), slide.unit(), size.average().toSeconds() / slideUnit, slide.count());
        return windowing(size.average(), slide.average(), false, calendar);
    }

    private ZoneId zoneOf(String name) {
        try {
            return ZoneId.of(name);
        } catch (DateTimeException e) {
            at.require(
                    Attributes.isUnresolved(name),
                    "there is no time zone '" + name + "'."
                            + Problems.suggest(
                                    name,
                                    ZoneId.getAvailableZoneIds().stream()
                                            .sorted()
                                            .toList()));
            return ZoneOffset.UTC;
        }
    }

    private Windowing windowing(
            Duration size, Duration slide, boolean sessions, Declaration.@Nullable Calendar calendar) {
        return new Windowing(
                size,
                slide,
                at.notNegative("lateness", windowed.lateness()),
                at.text(windowed.lateStream()),
                sessions,
                calendar);
    }
}
