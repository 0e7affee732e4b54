package dev.kedge.internal.binding;

import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;

/**
 * What a Kafka spout reads.
 *
 * @param topics none if it has a {@code topicPattern}
 * @param consumerFactory a bean's name; null for the default
 * @param groupId as it is written, since what its SpEL means depends on what the broker holds
 * @param keyType the declared type of a {@code ConsumerRecord}'s key; null when the method takes only the value
 * @param valueType the type that values are decoded to
 * @param takesNull whether a null value reaches the method
 */
public record KafkaInput(
        List<String> topics,
        @Nullable Pattern topicPattern,
        @Nullable String consumerFactory,
        String groupId,
        @Nullable Class<?> keyDeserializer,
        @Nullable Class<?> valueDeserializer,
        Operation read,
        @Nullable ResolvableType keyType,
        ResolvableType valueType,
        boolean takesNull) {

    public boolean takesRecord() {
        return keyType != null;
    }
}
