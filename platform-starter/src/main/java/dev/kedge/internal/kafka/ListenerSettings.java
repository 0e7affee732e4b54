package dev.kedge.internal.kafka;

import dev.kedge.internal.codec.json.RecordJson;
import dev.kedge.internal.spi.Warnings;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.kafka.annotation.KafkaListenerAnnotationBeanPostProcessor;
import org.springframework.kafka.listener.AfterRollbackProcessor;
import org.springframework.kafka.listener.BatchInterceptor;
import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.listener.KafkaListenerErrorHandler;
import org.springframework.kafka.listener.RecordInterceptor;
import org.springframework.kafka.listener.adapter.RecordFilterStrategy;
import org.springframework.kafka.support.converter.JacksonJsonMessageConverter;
import org.springframework.kafka.support.converter.RecordMessageConverter;
import org.springframework.kafka.support.mapping.JacksonJavaTypeMapper;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.validation.Validator;
import tools.jackson.databind.json.JsonMapper;

/**
 * What the application has set up for its listeners, as far as spouts follow it. Beans are looked up when the first spout
 * starts, by when Spring has configured the listeners. Thread-safe.
 */
public final class ListenerSettings {

    private static final Logger LOG = LoggerFactory.getLogger(ListenerSettings.class);

    private static final String CHOICE =
            "Set kedge.kafka.follow-listener-settings to true to read as listeners do, or to false to go on as now.";

    private static final List<Class<?>> FOR_LISTENERS_ONLY = List.of(
            RecordInterceptor.class,
            BatchInterceptor.class,
            CommonErrorHandler.class,
            KafkaListenerErrorHandler.class,
            AfterRollbackProcessor.class,
            RecordFilterStrategy.class);

    private final ListableBeanFactory beans;
    private final Predicate<Enum<?>> isSet;
    private final @Nullable Boolean follow;
    private final Warnings warnings;
    private final SingletonSupplier<Found> found = SingletonSupplier.of(this::find);

    /**
     * Spring's own converter of JSON. Spouts read with its mapper and its types in its place, so that no value changes.
     */
    public record JsonConverter(RecordJson json, JacksonJavaTypeMapper types) {}

    private record Found(
            RecordJson json,
            @Nullable RecordMessageConverter converter,
            @Nullable JsonConverter jsonConverter) {}

    /**
     * Looks up nothing yet.
     *
     * @param isSet whether a property gives a value to one of Jackson's features
     * @param follow null if the application has not chosen
     */
    public ListenerSettings(
            ListableBeanFactory beans, Predicate<Enum<?>> isSet, @Nullable Boolean follow, Warnings warnings) {
        this.beans = beans;
        this.isSet = isSet;
        this.follow = follow;
        this.warnings = warnings;
    }

    private Found find() {
        List<String> unused = FOR_LISTENERS_ONLY.stream()
                .flatMap(type -> Arrays.stream(beans.getBeanNamesForType(type, true, false)))
                .distinct()
                .toList();
        if (!unused.isEmpty()) {
            LOG.warn(
                    "The beans {} apply to @KafkaListener methods and not to spouts. Filter and intercept in the @Read"
                            + " method, and set retries with @RetryPolicy",
                    unused);
        }
        JsonMapper mapper = beans.getBeanProvider(JsonMapper.class).getIfUnique(JsonMapper::shared);
        RecordMessageConverter converter =
                beans.getBeanProvider(RecordMessageConverter.class).getIfUnique();
        return new Found(
                new RecordJson(mapper, isSet, follows()),
                converter,
                follows() && converter instanceof JacksonJsonMessageConverter json ? partsOf(json) : null);
    }

    /** Null if it does more than read JSON with its mapper. */
    private @Nullable JsonConverter partsOf(JacksonJsonMessageConverter converter) {
        boolean overridden = Stream.of(ReflectionUtils.getUniqueDeclaredMethods(converter.getClass()))
                .filter(method -> List.of("toMessage", "extractAndConvertValue").contains(method.getName()))
                .anyMatch(
                        method -> method.getDeclaringClass().getPackage() != RecordMessageConverter.class.getPackage());
        return !overridden
                        && property(converter, "getMessagingConverter") == null
                        && property(converter, "getJsonMapper") instanceof JsonMapper mapper
                ? new JsonConverter(new RecordJson(mapper, isSet, true), converter.getTypeMapper())
                : null;
    }

    /** Spring shows these only to subclasses. */
    private static @Nullable Object property(Object converter, String getter) {
        Method method = ReflectionUtils.findMethod(converter.getClass(), getter);
        return method != null && method.trySetAccessible() ? ReflectionUtils.invokeMethod(method, converter) : null;
    }

    public boolean follows() {
        return Boolean.TRUE.equals(follow);
    }

    /** For a spout that reads with the application's mapper. It warns of the settings that are passed over. */
    public RecordJson json() {
        RecordJson json = found.obtain().json();
        if (follow == null && !json.passedOver().isEmpty()) {
            warnings.add("Spouts pass over the Jackson settings " + json.passedOver() + ". " + CHOICE);
        }
        return json;
    }

    /** For a spout whose values a listener's converter would convert. It warns of one that is passed over. */
    public @Nullable RecordMessageConverter converter() {
        RecordMessageConverter converter = found.obtain().converter();
        if (follow == null && converter != null) {
            warnings.add("Spouts pass over the application's RecordMessageConverter bean, so they may read a record"
                    + " otherwise than its listeners do. " + CHOICE);
        }
        return follows() ? converter : null;
    }

    public boolean passesOverConverter() {
        return !follows() && found.obtain().converter() != null;
    }

    /** Null unless the converter is followed, and is Spring's own for JSON. */
    public @Nullable JsonConverter jsonConverter() {
        return found.obtain().jsonConverter();
    }

    /** The listeners' validator, or else the application's. */
    public Optional<Validator> validator() {
        return Optional.ofNullable(beans.getBeanProvider(KafkaListenerAnnotationBeanPostProcessor.class)
                        .getIfUnique())
                .map(listeners -> listeners.getEndpointRegistrar().getValidator())
                .or(() -> Optional.ofNullable(
                        beans.getBeanProvider(Validator.class).getIfUnique()));
    }

    public Warnings warnings() {
        return warnings;
    }
}
