package dev.kedge.internal.graph;

import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the types whose {@code equals} tells two notations of one value apart, which makes them two keys. */
public final class KeyNotation {

    private static final String BY_OFFSET = "one moment at two offsets is two keys. Use an Instant.";

    private static final Map<Type, String> ADVICE = Map.of(
            BigDecimal.class,
            "a BigDecimal, so 12.1 and 12.10 are two keys. Give all one scale, or use a whole number or text.",
            OffsetDateTime.class,
            "an OffsetDateTime, so " + BY_OFFSET,
            ZonedDateTime.class,
            "a ZonedDateTime, so " + BY_OFFSET,
            OffsetTime.class,
            "an OffsetTime, so one time at two offsets is two keys. Use a LocalTime in one zone.",
            Period.class,
            "a Period, so P1Y and P12M are two keys. Use a number of months or days.");

    private KeyNotation() {}

    /** The end of a sentence about the first such type in a key: its name, the effect and the remedy. */
    public static Optional<String> find(Type key) {
        return find(key, new HashSet<>());
    }

    private static Optional<String> find(Type type, Set<Type> seen) {
        if (ADVICE.containsKey(type) || !seen.add(type)) {
            return Optional.ofNullable(ADVICE.get(type));
        }
        return partsOf(type).flatMap(part -> find(part, seen).stream()).findFirst();
    }

    /** A class that is no record has an {@code equals} of its own, which may well compare by value. */
    private static Stream<Type> partsOf(Type type) {
        if (type instanceof ParameterizedType generic) {
            return Stream.concat(Stream.of(generic.getRawType()), Arrays.stream(generic.getActualTypeArguments()));
        }
        if (type instanceof Class<?> plain && plain.isRecord()) {
            return Fields.of(plain).all().stream().map(Fields.Field::genericType);
        }
        return type instanceof Class<?> plain ? Stream.ofNullable(plain.getComponentType()) : Stream.empty();
    }
}
