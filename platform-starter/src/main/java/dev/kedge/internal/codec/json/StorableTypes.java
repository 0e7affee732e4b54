package dev.kedge.internal.codec.json;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.kedge.internal.codec.SpringMessages;
import dev.kedge.internal.codec.schema.ExtendedCodec;
import java.lang.reflect.Modifier;
import java.util.Optional;
import org.springframework.core.annotation.AnnotationUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DatabindException;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.exc.InvalidDefinitionException;
import tools.jackson.databind.jsonFormatVisitors.JsonFormatVisitorWrapper;

/**
 * Finds the declared types of which no value at all can be stored, and says why. A type that has any value that can be is
 * never among them, since an application may use only such values.
 */
record StorableTypes(StoredMappers mappers) {

    /** A subclass may have a form of its own, so a class that can have one is judged only by its codec. */
    Optional<String> whyUnwritable(JavaType type) {
        Class<?> raw = type.getRawClass();
        ExtendedCodec<Object> codec = mappers.encoded().codecOf(raw);
        if (codec != null) {
            return codec.obstacle(raw);
        }
        return Modifier.isFinal(raw.getModifiers()) && !type.isContainerType()
                ? fault(
                        DatabindException.class,
                        () -> mappers.named().acceptJsonFormatVisitor(type, new JsonFormatVisitorWrapper.Base()))
                : Optional.empty();
    }

    /** Jackson tells a class that it cannot create from JSON that does not fit. */
    Optional<String> whyUnreadable(JavaType type) {
        ExtendedCodec<Object> codec = mappers.encoded().codecOf(type.getRawClass());
        if (codec != null) {
            return codec.obstacle(type.getRawClass());
        }
        if (type.isContainerType()
                || type.isReferenceType()
                || SpringMessages.isPlain(type.getRawClass())
                || AnnotationUtils.findAnnotation(type.getRawClass(), JsonTypeInfo.class) != null) {
            return Optional.empty();
        }
        return fault(InvalidDefinitionException.class, () -> mappers.named().readValue("{}", type));
    }

    private static Optional<String> fault(Class<? extends JacksonException> ofEveryValue, Runnable trial) {
        try {
            trial.run();
        } catch (RuntimeException e) {
            if (ofEveryValue.isInstance(e)) {
                return String.valueOf(((JacksonException) e).getOriginalMessage())
                        .lines()
                        .findFirst();
            }
        }
        return Optional.empty();
    }
}
