package dev.kedge.internal.codec.schema;

import dev.kedge.internal.codec.schema.ExtendedCodec.FieldLayout;
import dev.kedge.internal.codec.schema.ExtendedCodec.SchemaField;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.avro.JsonProperties;
import org.apache.avro.Schema;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificFixed;
import org.apache.avro.specific.SpecificRecord;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** What Avro's schemas say, and how generated classes relate to them. */
final class AvroSchemas {

    /** The property of a record or an enum that lists the fields or symbols whose data it does without. */
    private static final String IGNORED = "kedge.ignore";

    private static final int DEEPEST_KEY = 3;

    private AvroSchemas() {}

    static boolean isGenerated(Class<?> type) {
        return (SpecificRecord.class.isAssignableFrom(type) || SpecificFixed.class.isAssignableFrom(type))
                && Arrays.stream(type.getDeclaredFields())
                        .anyMatch(field -> field.getName().equals("SCHEMA$"));
    }

    static Schema of(Class<?> generated) {
        return SpecificData.getForClass(generated).getSchema(generated);
    }

    static Schema parseLeniently(String json) {
        return new Schema.Parser().setValidateDefaults(false).parse(json);
    }

    /** The records, enums and fixed types in a schema, in the order in which its text defines them. */
    static Collection<Schema> namedIn(Schema root) {
        Map<String, Schema> named = new LinkedHashMap<>();
        collect(root, named);
        return named.values();
    }

    private static void collect(Schema schema, Map<String, Schema> named) {
        switch (schema.getType()) {
            case RECORD -> {
                if (named.putIfAbsent(schema.getFullName(), schema) == null) {
                    schema.getFields().forEach(field -> collect(field.schema(), named));
                }
            }
            case ENUM, FIXED -> named.putIfAbsent(schema.getFullName(), schema);
            case ARRAY -> collect(schema.getElementType(), named);
            case MAP -> collect(schema.getValueType(), named);
            case UNION -> schema.getTypes().forEach(branch -> collect(branch, named));
            default -> {}
        }
    }

    /** Since 1.12.2, Avro creates only the classes that the application says it trusts. */
    static Optional<String> distrust(Class<?> generated) {
        try {
            namedIn(of(generated)).forEach(SpecificData.getForClass(generated)::getClass);
            return Optional.empty();
        } catch (SecurityException e) {
            return Optional.of("Avro does not trust it or a class in it. Add their packages to the system property"
                    + " org.apache.avro.SERIALIZABLE_PACKAGES");
        }
    }

    static String nameOf(Schema owner, String member) {
        return "avro:" + owner.getName() + '.' + member;
    }

    static List<String> ignoredBy(Schema schema) {
        return schema.getObjectProp(IGNORED) instanceof Collection<?> names
                ? names.stream().map(String::valueOf).toList()
                : List.of();
    }

    static Set<String> fieldsOf(Schema root) {
        Set<String> names = new HashSet<>();
        for (Schema schema : namedIn(root)) {
            List<String> members = new ArrayList<>(ignoredBy(schema));
            if (schema.getType() == Schema.Type.ENUM) {
                members.addAll(schema.getEnumSymbols());
            } else if (schema.getType() == Schema.Type.RECORD) {
                for (Schema.Field field : schema.getFields()) {
                    members.add(field.name());
                    members.addAll(field.aliases());
                }
            }
            members.forEach(member -> names.add(nameOf(schema, member)));
        }
        return names;
    }

    /** Leaves out what {@link AvroValues#identity} does not tell apart. */
    static String describeKey(Schema schema, int depth) {
        return switch (schema.getType()) {
            case RECORD -> depth == DEEPEST_KEY ? "record" : describeFields(schema.getFields(), depth);
            case UNION ->
                schema.getTypes().stream()
                        .filter(branch -> branch.getType() != Schema.Type.NULL)
                        .map(branch -> describeKey(branch, depth))
                        .sorted()
                        .collect(Collectors.joining(" or "));
            case INT, LONG -> "whole number";
            default -> schema.getType().getName();
        };
    }

    private static String describeFields(List<Schema.Field> fields, int depth) {
        int end = fields.size();
        while (end > 0 && JsonProperties.NULL_VALUE.equals(fields.get(end - 1).defaultVal())) {
            end--;
        }
        return fields.subList(0, end).stream()
                .map(field -> describeKey(field.schema(), depth + 1))
                .collect(Collectors.joining(", ", "record of [", "]"));
    }

    static FieldLayout layoutOf(Class<?> generated) {
        SpecificData model = SpecificData.getForClass(generated);
        Schema schema = of(generated);
        Map<String, SchemaField> fields = new HashMap<>();
        for (Schema.Field field :
                schema.getType() == Schema.Type.RECORD ? schema.getFields() : List.<Schema.Field>of()) {
            // Avro's compiler puts a dollar sign after a word that Java reserves.
            String name =
                    ReflectionUtils.findField(generated, field.name()) == null ? field.name() + '$' : field.name();
            fields.put(
                    name,
                    new SchemaField(
                            field.aliases(),
                            field.hasDefaultValue()
                                    ? () -> model.deepCopy(field.schema(), model.getDefaultValue(field))
                                    : null));
        }
        List<Class<?>> classes = namedIn(schema).stream()
                .map(SpecificData::getClassName)
                .filter(name -> ClassUtils.isPresent(name, generated.getClassLoader()))
                .<Class<?>>map(name -> ClassUtils.resolveClassName(name, generated.getClassLoader()))
                .toList();
        return new FieldLayout(fields, classes);
    }
}
