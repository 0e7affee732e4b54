package dev.kedge.internal.codec.wire;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.serializers.DefaultSerializers;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Currency;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.UUID;

/** The types that cross as Kryo's own serializers write them, under a one-byte tag. */
public final class WireScalars {

    /** A type's position here is part of the wire format: only ever append. */
    public static final List<Class<?>> TYPES = List.of(
            String.class,
            Boolean.class,
            Byte.class,
            Short.class,
            Integer.class,
            Long.class,
            Float.class,
            Double.class,
            Character.class,
            BigInteger.class,
            BigDecimal.class,
            UUID.class,
            Instant.class,
            Duration.class,
            LocalDate.class,
            LocalTime.class,
            LocalDateTime.class,
            OffsetTime.class,
            OffsetDateTime.class,
            ZonedDateTime.class,
            ZoneOffset.class,
            ZoneId.class,
            Year.class,
            YearMonth.class,
            MonthDay.class,
            Period.class,
            Date.class,
            Currency.class,
            Locale.class,
            URI.class,
            byte[].class,
            boolean[].class,
            short[].class,
            int[].class,
            long[].class,
            float[].class,
            double[].class,
            char[].class);

    private WireScalars() {}

    /** Registers the types, so that an application's serializer can write them too, and returns their serializers. */
    static Serializer<?>[] register(Kryo kryo) {
        kryo.register(UUID.class, new DefaultSerializers.UUIDSerializer());
        kryo.register(URI.class, new DefaultSerializers.URISerializer());
        return TYPES.stream().map(type -> kryo.register(type).getSerializer()).toArray(Serializer<?>[]::new);
    }
}
