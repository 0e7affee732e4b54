package dev.kedge.internal.codec;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageHeaders;
import org.springframework.messaging.support.GenericMessage;

/** Spring's messages, which are stored and sent as their payload and their headers. */
public final class SpringMessages {

    private SpringMessages() {}

    /** Any other implementation may hold more, and is treated like any class. */
    public static boolean isPlain(Class<?> type) {
        return type == Message.class || type == GenericMessage.class;
    }

    /** With the id and the timestamp that the headers have, if any, and not with new ones. */
    public static Message<Object> of(Object payload, Map<?, ?> headers) {
        Map<String, Object> byName = new LinkedHashMap<>();
        headers.forEach((name, value) -> byName.put((String) name, value));
        return new GenericMessage<>(payload, new Restored(byName));
    }

    private static final class Restored extends MessageHeaders {

        private static final long serialVersionUID = 1L;

        Restored(Map<String, Object> headers) {
            super(
                    headers,
                    headers.get(ID) instanceof UUID id ? id : ID_VALUE_NONE,
                    headers.get(TIMESTAMP) instanceof Long time ? time : -1L);
        }
    }
}
