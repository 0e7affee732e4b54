package dev.kedge.internal.kafka.consumer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.format.support.DefaultFormattingConversionService;

/**
 * Converts a header to its parameter's type. Bytes are a big-endian whole number for a listener, and otherwise text.
 * Spring's own rule for arrays would make a number of the first byte.
 */
final class HeaderConversions extends DefaultFormattingConversionService {

    private static final Map<Class<?>, Integer> WIDTHS = Map.of(
            Long.class, Long.BYTES, Integer.class, Integer.BYTES, Short.class, Short.BYTES, Byte.class, Byte.BYTES);

    @Override
    public @Nullable Object convert(@Nullable Object source, @Nullable TypeDescriptor from, TypeDescriptor to) {
        if (!(source instanceof byte[] bytes) || to.getObjectType().isInstance(source)) {
            return super.convert(source, from, to);
        }
        if (to.getType() == Optional.class) {
            return Optional.ofNullable(convert(
                    source, from, new TypeDescriptor(to.getResolvableType().getGeneric(), null, null)));
        }
        String text = new String(bytes, UTF_8);
        Integer width = WIDTHS.get(to.getObjectType());
        if (width == null || (bytes.length != width && !BinaryForms.areBinary(bytes))) {
            return super.convert(text, TypeDescriptor.valueOf(String.class), to);
        }
        if (bytes.length != width) {
            throw new IllegalArgumentException("the header has %d bytes, and a binary %s has %d"
                    .formatted(bytes.length, to.getType().getSimpleName(), width));
        }
        if (width > Short.BYTES && text.matches("-?\\d+")) {
            throw new IllegalArgumentException("the header is both the digits of one number and the bytes of another."
                    + " Take it as a String or a byte[]");
        }
        return super.convert(new BigInteger(bytes), TypeDescriptor.valueOf(BigInteger.class), to);
    }
}
