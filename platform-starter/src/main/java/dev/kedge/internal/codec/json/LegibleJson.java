package dev.kedge.internal.codec.json;

import dev.kedge.Values;
import dev.kedge.internal.codec.schema.ExtendedCodec;
import dev.kedge.internal.codec.schema.ValueCodecs;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.AnnotatedClass;
import tools.jackson.databind.introspect.AnnotationIntrospectorPair;
import tools.jackson.databind.introspect.JacksonAnnotationIntrospector;
import tools.jackson.databind.introspect.NopAnnotationIntrospector;
import tools.jackson.databind.json.JsonMapper;

/** JSON for people to read, of values that may hold Avro records or Protobuf messages. Nothing reads it back. */
public final class LegibleJson {

    private static final Logger LOG = LoggerFactory.getLogger(LegibleJson.class);
    private static final JsonMapper MAPPER = JsonMapper.builder()
            .annotationIntrospector(new AnnotationIntrospectorPair(new Chooser(), new JacksonAnnotationIntrospector()))
            .build();

    private LegibleJson() {}

    /** @throws tools.jackson.core.JacksonException if some other part cannot be written */
    public static String of(@Nullable Object value) {
        return MAPPER.writeValueAsString(value);
    }

    /** For a dead letter, which must be written whatever its value is. The last resort is the value's text. */
    public static byte[] orText(Object value) {
        try {
            return MAPPER.writeValueAsBytes(value);
        } catch (RuntimeException e) {
            LOG.warn(
                    "A dead letter's {} cannot be written as JSON, so its text is",
                    value.getClass().getName(),
                    e);
            return MAPPER.writeValueAsBytes(value.toString());
        }
    }

    private static final class Chooser extends NopAnnotationIntrospector {

        private static final long serialVersionUID = 1L;

        @Override
        public @Nullable Object findSerializer(MapperConfig<?> config, Annotated annotated) {
            if (!(annotated instanceof AnnotatedClass)) {
                return null;
            }
            Class<?> type = annotated.getRawType();
            if (type == Values.class) {
                return new As(row -> IntStream.range(0, ((Values) row).size())
                        .mapToObj(((Values) row)::get)
                        .toList());
            }
            if (CharSequence.class.isAssignableFrom(type) && type != String.class) {
                return new As(Object::toString);
            }
            ExtendedCodec<Object> codec = ValueCodecs.BUILT_IN.find(type);
            return codec == null ? null : new As(codec::legible);
        }
    }

    private static final class As extends ValueSerializer<Object> {

        private final Function<Object, Object> view;

        As(Function<Object, Object> view) {
            this.view = view;
        }

        @Override
        public void serialize(Object value, JsonGenerator out, SerializationContext context) {
            context.writeValue(out, view.apply(value));
        }
    }
}
