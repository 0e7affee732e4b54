package dev.kedge.internal.codec.json;

import dev.kedge.internal.codec.SpringMessages;
import dev.kedge.internal.codec.schema.ExtendedCodec;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.Version;
import tools.jackson.core.type.WritableTypeId;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JacksonModule;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.SerializationConfig;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.AnnotatedClass;
import tools.jackson.databind.introspect.NopAnnotationIntrospector;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsontype.TypeDeserializer;
import tools.jackson.databind.jsontype.TypeSerializer;
import tools.jackson.databind.ser.ValueSerializerModifier;
import tools.jackson.databind.ser.bean.BeanSerializerBase;
import tools.jackson.databind.util.TokenBuffer;

/**
 * Has Jackson store the classes that have a codec as {@link EncodedJson}, and Spring's messages as {@link MessageJson}.
 * What a class was stored as before is still read.
 */
final class EncodedModule extends JacksonModule {

    private final EncodedJson encoded;
    private final JsonMapper base;
    private final Class<?> excepted;

    private EncodedModule(EncodedJson encoded, JsonMapper base, Class<?> excepted) {
        this.encoded = encoded;
        this.base = base;
        this.excepted = excepted;
    }

    static JsonMapper addTo(JsonMapper base, EncodedJson encoded) {
        return new EncodedModule(encoded, base, void.class).mapper();
    }

    private JsonMapper mapper() {
        return base.rebuild()
                .addModule(new TypedJson(encoded).module())
                .addModule(this)
                .build();
    }

    @Override
    public String getModuleName() {
        return "kedge-encoded";
    }

    @Override
    public Version version() {
        return Version.unknownVersion();
    }

    @Override
    public void setupModule(SetupContext context) {
        context.insertAnnotationIntrospector(new Chooser());
        context.addDeserializerModifier(new InOwnForm());
        context.addSerializerModifier(new Utf8AsText());
    }

    /** An introspector is asked first, and for every kind of class, so Jackson never tries to make a bean of one. */
    private final class Chooser extends NopAnnotationIntrospector {

        private static final long serialVersionUID = 1L;

        @Override
        public @Nullable Object findSerializer(MapperConfig<?> config, Annotated annotated) {
            if (!(annotated instanceof AnnotatedClass)) {
                return null;
            }
            ExtendedCodec<Object> codec = encoded.codecOf(annotated.getRawType());
            if (codec != null) {
                return new ArraySerializer((value, out, context) -> encoded.write(codec, value, out, context));
            }
            return SpringMessages.isPlain(annotated.getRawType())
                    ? new ArraySerializer(new MessageJson(annotated.getType())::write)
                    : null;
        }

        @Override
        public @Nullable Object findDeserializer(MapperConfig<?> config, Annotated annotated) {
            Class<?> type = annotated.getRawType();
            if (!(annotated instanceof AnnotatedClass) || type == excepted) {
                return null;
            }
            if (encoded.codecOf(type) != null) {
                return new ArrayDeserializer(new AsBefore(annotated.getType()), EncodedJson.MARKER, readerOf(type));
            }
            return SpringMessages.isPlain(type)
                    ? new ArrayDeserializer(
                            new AsBefore(annotated.getType()),
                            MessageJson.MARKER,
                            new MessageJson(annotated.getType())::read)
                    : null;
        }
    }

    private ArrayReader readerOf(Class<?> type) {
        return (in, context) -> encoded.read(context.readValue(in, List.class), type, context);
    }

    /** An application may give a class a form of its own after a codec has stored some of its values. */
    private final class InOwnForm extends ValueDeserializerModifier {

        private static final long serialVersionUID = 1L;

        @Override
        public ValueDeserializer<?> modifyDeserializer(
                DeserializationConfig config, BeanDescription.Supplier bean, ValueDeserializer<?> deserializer) {
            Class<?> type = bean.getBeanClass();
            if (type == excepted || !encoded.hasCodec(type)) {
                return deserializer;
            }
            // Jackson delegates only to a deserializer that names its type.
            return new ArrayDeserializer(
                    deserializer.handledType() == null ? new AsBefore(bean.getType()) : deserializer,
                    EncodedJson.MARKER,
                    readerOf(type));
        }
    }

    /** Avro's text is a bean to Jackson, which could not be read back. */
    private static final class Utf8AsText extends ValueSerializerModifier {

        private static final long serialVersionUID = 1L;

        @Override
        public ValueSerializer<?> modifySerializer(
                SerializationConfig config, BeanDescription.Supplier bean, ValueSerializer<?> serializer) {
            if (!(serializer instanceof BeanSerializerBase)
                    || !bean.getBeanClass().getName().equals("org.apache.avro.util.Utf8")) {
                return serializer;
            }
            return new ValueSerializer<Object>() {
                /** The ids of keys that hold it were always made from the bean. */
                @Override
                @SuppressWarnings("unchecked")
                public void serialize(Object text, JsonGenerator out, SerializationContext context) {
                    if (context.getAttribute(EncodedJson.AS_KEY) == null) {
                        out.writeString(text.toString());
                    } else {
                        serializer.resolve(context);
                        ((ValueSerializer<Object>) serializer).serialize(text, out, context);
                    }
                }
            };
        }
    }

    private interface ElementWriter {
        void write(Object value, JsonGenerator out, SerializationContext context);
    }

    private interface ArrayReader {
        Object read(JsonParser in, DeserializationContext context);
    }

    private static final class ArraySerializer extends ValueSerializer<Object> {

        private final ElementWriter elements;

        ArraySerializer(ElementWriter elements) {
            this.elements = elements;
        }

        @Override
        public void serialize(Object value, JsonGenerator out, SerializationContext context) {
            out.writeStartArray();
            elements.write(value, out, context);
            out.writeEndArray();
        }

        @Override
        public void serializeWithType(
                Object value, JsonGenerator out, SerializationContext context, TypeSerializer types) {
            WritableTypeId id = types.writeTypePrefix(out, context, types.typeId(value, JsonToken.START_ARRAY));
            elements.write(value, out, context);
            types.writeTypeSuffix(out, context, id);
        }
    }

    /** Reads an array that starts with a marker, and leaves anything else to another deserializer. */
    private static final class ArrayDeserializer extends DelegatingDeserializer {

        private final String marker;
        private final ArrayReader reader;

        ArrayDeserializer(ValueDeserializer<?> other, String marker, ArrayReader reader) {
            super(other);
            this.marker = marker;
            this.reader = reader;
        }

        @Override
        protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> other) {
            return new ArrayDeserializer(other, marker, reader);
        }

        @Override
        public Object deserialize(JsonParser in, DeserializationContext context) {
            if (!in.hasToken(JsonToken.START_ARRAY)) {
                return super.deserialize(in, context);
            }
            TokenBuffer array = context.bufferAsCopyOfValue(in);
            String first = array.asParserOnFirstToken(context).nextStringValue();
            JsonParser again = array.asParserOnFirstToken(context);
            return first != null && first.startsWith(marker)
                    ? reader.read(again, context)
                    : super.deserialize(again, context);
        }
    }

    /** Reads a class as Jackson would without this module. It is built only if needed, since for most that fails. */
    private final class AsBefore extends ValueDeserializer<Object> {

        private final JavaType type;
        private final Supplier<ObjectReader> reader;

        AsBefore(JavaType type) {
            this.type = type;
            this.reader = SingletonSupplier.of(() -> new EncodedModule(encoded, base, type.getRawClass())
                    .mapper()
                    .readerFor(type))::obtain;
        }

        @Override
        public Class<?> handledType() {
            return type.getRawClass();
        }

        @Override
        public Object deserialize(JsonParser in, DeserializationContext context) {
            return reader.get()
                    .withAttribute(UnreadFields.class, context.getAttribute(UnreadFields.class))
                    .readValue(context.bufferAsCopyOfValue(in));
        }

        @Override
        public Object deserializeWithType(JsonParser in, DeserializationContext context, TypeDeserializer types) {
            return types.deserializeTypedFromAny(in, context);
        }
    }
}
