package dev.kedge.internal.codec.json;

import dev.kedge.internal.codec.SpringMessages;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.messaging.Message;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.SerializationContext;

/**
 * The stored form of a Spring message: {@code ["@message:1", headers, declared, payload]}. The headers are {@link
 * TypedJson}, and so is the payload unless it is of the declared type.
 */
final class MessageJson {

    static final String MARKER = "@message:";

    private static final String VERSION = MARKER + 1;

    private final JavaType payloadType;

    MessageJson(JavaType message) {
        this.payloadType = message.containedTypeOrUnknown(0);
    }

    /** Writes the elements of the array. */
    void write(Object value, JsonGenerator out, SerializationContext context) {
        Message<?> message = (Message<?>) value;
        Object payload = message.getPayload();
        boolean declared = isDeclared(payload);
        out.writeString(VERSION);
        context.writeValue(out, new TypedJson.Any(message.getHeaders()));
        out.writeBoolean(declared);
        if (declared) {
            context.findTypedValueSerializer(payloadType, true).serialize(payload, out, context);
        } else {
            context.writeValue(out, new TypedJson.Any(payload));
        }
    }

    private boolean isDeclared(Object payload) {
        return payloadType.isContainerType()
                ? payloadType.isTypeOrSuperTypeOf(payload.getClass())
                        && !payloadType.getContentType().isJavaLangObject()
                : payloadType.hasRawClass(StoredJson.classOf(payload));
    }

    Object read(JsonParser in, DeserializationContext context) {
        String version = in.nextStringValue();
        if (!VERSION.equals(version)) {
            return context.reportInputMismatch(
                    Message.class, "its form is %s, and this release reads %s", version, VERSION);
        }
        in.nextToken();
        Object headers = untyped(in, context);
        boolean declared = in.nextToken() == JsonToken.VALUE_TRUE;
        in.nextToken();
        Object payload = declared ? context.readValue(in, payloadType) : untyped(in, context);
        return payload != null && headers instanceof Map<?, ?> map
                ? SpringMessages.of(payload, map)
                : context.reportInputMismatch(Message.class, "headers and a payload were expected");
    }

    private static @Nullable Object untyped(JsonParser in, DeserializationContext context) {
        return context.readValue(in, TypedJson.Any.class).value();
    }
}
