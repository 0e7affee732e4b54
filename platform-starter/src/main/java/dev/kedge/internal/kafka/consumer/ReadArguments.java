package dev.kedge.internal.kafka.consumer;

import dev.kedge.NonRetryableException;
import dev.kedge.internal.kafka.ListenerSettings;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.kafka.listener.adapter.AdapterUtils;
import org.springframework.kafka.listener.adapter.ConsumerRecordMetadata;
import org.springframework.kafka.support.KafkaNull;
import org.springframework.messaging.Message;
import org.springframework.messaging.handler.annotation.support.HeaderMethodArgumentResolver;
import org.springframework.messaging.handler.annotation.support.HeadersMethodArgumentResolver;
import org.springframework.messaging.handler.invocation.HandlerMethodArgumentResolverComposite;
import org.springframework.messaging.support.MessageBuilder;

/** Makes a {@code @Read} method's arguments from a decoded record, as Spring makes a listener's. */
final class ReadArguments {

    private final RecordDecoder decoder;
    private final MethodParameter payload;
    private final Class<?> holder;
    private final List<MethodParameter> parts;
    private final @Nullable PayloadValidation validation;
    private final HandlerMethodArgumentResolverComposite resolvers = new HandlerMethodArgumentResolverComposite();

    private ReadArguments(RecordReader.Takes takes, RecordDecoder decoder, @Nullable PayloadValidation validation) {
        this.decoder = decoder;
        this.payload = takes.payload();
        this.holder = payload.getParameterType();
        this.parts = takes.parts();
        this.validation = validation;
        if (!parts.isEmpty()) {
            resolvers.addResolvers(
                    new HeaderMethodArgumentResolver(new HeaderConversions(), null),
                    new HeadersMethodArgumentResolver());
        }
    }

    /** Null if the decoded value is all that the method needs. */
    static @Nullable ReadArguments of(RecordReader.Takes takes, RecordDecoder decoder, ListenerSettings listeners) {
        PayloadValidation validation = takes.keyType() == null ? PayloadValidation.of(takes, listeners) : null;
        boolean isBare = takes.keyType() == null
                && !takes.isOptional()
                && takes.payload().getParameterType() != Message.class
                && takes.parts().isEmpty();
        return isBare && validation == null ? null : new ReadArguments(takes, decoder, validation);
    }

    @Nullable
    Object resolve(
            ConsumerRecord<byte[], byte[]> record, @Nullable Object key, @Nullable Object value, Headers headers) {
        if (validation != null && value != null) {
            validation.check(value);
        }
        if (parts.isEmpty() && isWhole(value, holder)) {
            return value;
        }
        if (holder != Message.class && parts.isEmpty()) {
            return held(record, key, value, headers);
        }
        Message<?> message = MessageBuilder.createMessage(
                Objects.requireNonNullElse(value, KafkaNull.INSTANCE), decoder.messageHeaders(record, key, headers));
        Object first =
                isWhole(value, holder) ? value : holder == Message.class ? message : held(record, key, value, headers);
        if (parts.isEmpty()) {
            return first;
        }
        @Nullable Object[] all = new Object[payload.getExecutable().getParameterCount()];
        all[payload.getParameterIndex()] = first;
        for (MethodParameter part : parts) {
            all[part.getParameterIndex()] = part.getParameterType() == ConsumerRecordMetadata.class
                    ? AdapterUtils.buildConsumerRecordMetadata(record)
                    : resolve(part, message);
        }
        return all;
    }

    /** Whether a deserializer has made the {@code Optional} or the {@code Message} itself. */
    static boolean isWhole(@Nullable Object value, Class<?> parameter) {
        return (parameter == Optional.class || parameter == Message.class) && parameter.isInstance(value);
    }

    private @Nullable Object held(
            ConsumerRecord<byte[], byte[]> record, @Nullable Object key, @Nullable Object value, Headers headers) {
        if (holder == ConsumerRecord.class) {
            return RecordDecoder.with(record, key, value, headers);
        }
        return holder == Optional.class ? Optional.ofNullable(value) : value;
    }

    private @Nullable Object resolve(MethodParameter part, Message<?> message) {
        try {
            return resolvers.resolveArgument(part, message);
        } catch (Exception e) {
            throw new NonRetryableException(
                    "Cannot give the @Read method its parameter %d: %s"
                            .formatted(
                                    part.getParameterIndex() + 1,
                                    NestedExceptionUtils.getMostSpecificCause(e).getMessage()),
                    e);
        }
    }
}
