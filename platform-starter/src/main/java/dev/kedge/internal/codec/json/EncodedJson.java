package dev.kedge.internal.codec.json;

import dev.kedge.internal.codec.schema.ExtendedCodec;
import dev.kedge.internal.codec.schema.ExtendedCodec.Losses;
import dev.kedge.internal.codec.schema.ValueCodecs;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.DatabindException;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.ValueInstantiator;
import tools.jackson.databind.deser.bean.BeanDeserializer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsonFormatVisitors.JsonFormatVisitorWrapper;
import tools.jackson.databind.jsonFormatVisitors.JsonObjectFormatVisitor;
import tools.jackson.databind.module.SimpleModule;

/**
 * The stored form of a value that a codec writes: {@code ["@kedge:1", codec, class, Base64]}. It is an array so that a
 * release without the codec refuses it, where it would read an object as an empty bean. Thread-safe.
 */
public final class EncodedJson {

    /** With this attribute, a writer writes only what a key is known by. */
    static final Object AS_KEY = new Object();

    /** Starts the first element, in every version. */
    static final String MARKER = "@kedge:";

    private static final String VERSION = MARKER + 1;
    private static final int ELEMENTS = 4;
    private static final Pattern FORM =
            Pattern.compile("\\[\"" + VERSION + "\",\"([^\"]++)\",\"([^\"]++)\",\"([^\"]*+)\"]");
    private static final Pattern OF_APPLICATION =
            Pattern.compile(VERSION + "[\\\\\",]++(?!" + ExtendedCodec.BUILT_IN + ")");

    private final ValueCodecs codecs;
    private final JsonMapper application;
    private final boolean reads;
    private final Map<Class<?>, Boolean> hasOwnForm = new ConcurrentHashMap<>();

    /**
     * @param application shows which classes the application has taught Jackson
     * @param reads whether a form of the application's counts only if it can be read too
     */
    EncodedJson(JsonMapper application, boolean reads) {
        this.reads = reads;
        this.application = application;
        this.codecs = application.serializationConfig().getAttributes().getAttribute(ValueCodecs.class)
                        instanceof ValueCodecs given
                ? given
                : ValueCodecs.BUILT_IN;
    }

    /** A mapper from which {@link JsonCodec} stores values with these codecs, and not only with the built-in ones. */
    public static JsonMapper with(ValueCodecs codecs, JsonMapper mapper) {
        return mapper.rebuild()
                .defaultAttributes(
                        mapper.serializationConfig().getAttributes().withSharedAttribute(ValueCodecs.class, codecs))
                .build();
    }

    /** Whether a stored text has such a value anywhere in it. */
    public static boolean occursIn(String stored) {
        return stored.contains(MARKER);
    }

    /** The same, for a value that one of the application's codecs wrote. */
    public static boolean isOpaque(String stored) {
        return OF_APPLICATION.matcher(stored).find();
    }

    /** Whether a class may have been stored in this form, whatever it is stored in now. */
    boolean hasCodec(Class<?> type) {
        return codecs.find(type) != null;
    }

    /** Null for a class that Jackson writes. */
    @Nullable
    ExtendedCodec<Object> codecOf(Class<?> type) {
        ExtendedCodec<Object> codec = codecs.find(type);
        return codec == null || (codec.isBuiltIn() && hasOwnForm.computeIfAbsent(type, any -> hasOwnForm(type, codec)))
                ? null
                : codec;
    }

    /** With a serializer or a mix-in, an application could store these before they had a codec. It keeps that form. */
    private boolean hasOwnForm(Class<?> type, ExtendedCodec<?> codec) {
        try {
            List<Class<?>> parts = new ArrayList<>(List.of(type));
            propertiesOf(type).ifPresent(parts::addAll);
            return parts.stream()
                            .filter(part ->
                                    codec.internals().stream().anyMatch(internal -> internal.isAssignableFrom(part)))
                            .allMatch(internal -> propertiesOf(internal).isEmpty())
                    && !(reads && codec.isImmutable() && isReadBySetters(type));
        } catch (JacksonException | IllegalArgumentException unwritable) {
            return false;
        }
    }

    /** Whether Jackson would create an empty value and fill it, for want of a deserializer or a creator. */
    private boolean isReadBySetters(Class<?> type) {
        AtomicBoolean found = new AtomicBoolean();
        ValueDeserializerModifier watcher = new ValueDeserializerModifier() {
            @Override
            public ValueDeserializer<?> modifyDeserializer(
                    DeserializationConfig config, BeanDescription.Supplier bean, ValueDeserializer<?> deserializer) {
                if (bean.getBeanClass() == type && deserializer instanceof BeanDeserializer plain) {
                    ValueInstantiator creator = plain.getValueInstantiator();
                    found.set(!creator.canCreateUsingDelegate()
                            && !creator.canCreateFromObjectWith()
                            && !creator.canCreateFromString());
                }
                return deserializer;
            }
        };
        application
                .rebuild()
                .addModule(new SimpleModule("kedge-watcher").setDeserializerModifier(watcher))
                .enable(DeserializationFeature.EAGER_DESERIALIZER_FETCH)
                .build()
                .readerFor(type);
        return found.get();
    }

    /** The types of a bean's properties. Empty for a class that has a serializer. */
    private Optional<List<Class<?>>> propertiesOf(Class<?> type) {
        List<Class<?>> found = new ArrayList<>();
        application.acceptJsonFormatVisitor(type, new JsonFormatVisitorWrapper.Base() {
            @Override
            public JsonObjectFormatVisitor expectObjectFormat(JavaType bean) {
                return new JsonObjectFormatVisitor.Base(getContext()) {
                    @Override
                    public void property(BeanProperty property) {
                        optionalProperty(property);
                    }

                    @Override
                    public void optionalProperty(BeanProperty property) {
                        found.add(property.getType().getRawClass());
                    }
                };
            }
        });
        return found.isEmpty() ? Optional.empty() : Optional.of(found);
    }

    /** Writes the elements of the array. */
    void write(ExtendedCodec<Object> declared, Object value, JsonGenerator out, SerializationContext context) {
        ExtendedCodec<Object> codec =
                Optional.ofNullable(codecs.find(value.getClass())).orElse(declared);
        boolean asKey = context.getAttribute(AS_KEY) != null;
        byte[] bytes;
        try {
            bytes = asKey ? codec.identity(value) : codec.encode(value);
        } catch (IOException | RuntimeException e) {
            throw DatabindException.from(out, failed(codec.name(), e), e);
        }
        if (!asKey) {
            out.writeString(VERSION);
            out.writeString(codec.name());
            out.writeString(StoredJson.classOf(value).getName());
        }
        out.writeString(Base64.getEncoder().encodeToString(bytes));
    }

    /** Where nothing is declared and the class is gone, it is the array itself, for a reader that knows the class. */
    Object read(List<?> array, Class<?> declared, DeserializationContext context) {
        if (array.size() != ELEMENTS || !VERSION.equals(array.get(0))) {
            return context.reportInputMismatch(
                    declared, "its form is %s, and this release reads %s", array.get(0), VERSION);
        }
        String name = String.valueOf(array.get(1));
        Losses losses = context.getAttribute(UnreadFields.class) instanceof UnreadFields unread
                ? (field, replaced) -> unread.lost(field)
                : Losses.IGNORED;
        Object value;
        try {
            ExtendedCodec<Object> codec = codecs.named(name);
            Class<?> target = ValueCodecs.target(codec, classNamed(String.valueOf(array.get(2)), declared), declared);
            if (declared == Object.class && !codec.canDecodeAs(target)) {
                return array;
            }
            value = codec.decode(Base64.getDecoder().decode(String.valueOf(array.get(3))), target, losses);
        } catch (IOException | RuntimeException e) {
            throw DatabindException.from(context.getParser(), failed(name, e), e);
        }
        return declared.isInstance(value)
                ? value
                : context.reportInputMismatch(
                        declared, "it is a %s", value.getClass().getName());
    }

    private static String failed(String codec, Exception failure) {
        return "the codec '%s' failed: %s"
                .formatted(codec, failure.getClass() == IOException.class ? failure.getMessage() : failure);
    }

    private static @Nullable Class<?> classNamed(String name, Class<?> declared) {
        try {
            return name.equals(declared.getName()) ? declared : ClassUtils.forName(name, null);
        } catch (ClassNotFoundException | LinkageError renamed) {
            return null;
        }
    }

    /** A stored text for people, with each value that can be decoded in place of its bytes. */
    String legible(String stored) {
        return FORM.matcher(stored).replaceAll(form -> {
            String text;
            try {
                ExtendedCodec<Object> codec = codecs.named(form.group(1));
                Class<?> target = ValueCodecs.target(codec, classNamed(form.group(2), Object.class), Object.class);
                text = LegibleJson.of(
                        codec.legible(codec.decode(Base64.getDecoder().decode(form.group(3)), target)));
            } catch (IOException | RuntimeException unreadable) {
                text = form.group();
            }
            return Matcher.quoteReplacement(text);
        });
    }
}
