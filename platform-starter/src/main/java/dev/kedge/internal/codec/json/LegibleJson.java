package dev.kedge.internal.codec.json;

import dev.kedge.Values;
import dev.kedge.internal.codec.schema.ValueCodecs;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.JacksonModule;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.ser.std.ToStringSerializer;

/** JSON for people to read, of values that may hold Avro records or Protobuf messages. Nothing reads it back. */
public final class LegibleJson {

    private static final Logger LOG = LoggerFactory.getLogger(LegibleJson.class);
    private static final JsonMapper MAPPER =
            JsonMapper.builder().addModule(module()).build();

    private LegibleJson() {}

    /** Throws Jackson's exception if some other part cannot be written. */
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

    /** Writes the libraries' values by their content alone, without what they cache. */
    public static JacksonModule module() {
        SimpleModule module = new SimpleModule("kedge-legible")
                .addSerializer(CharSequence.class, ToStringSerializer.instance)
                .addSerializer(
                        Values.class,
                        new As(row -> IntStream.range(0, ((Values) row).size())
                                .mapToObj(((Values) row)::get)
                                .toList()));
        ValueCodecs.BUILT_IN.all().forEach(codec -> module.addSerializer(codec.type(), new As(codec::legible)));
        return module;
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
