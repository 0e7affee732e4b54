package dev.kedge.internal.codec.wire;

import dev.kedge.internal.codec.schema.ExtendedCodec.FieldLayout;
import dev.kedge.internal.codec.schema.ExtendedCodec.SchemaField;
import dev.kedge.internal.spi.Warnings;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gives the fields of a generated class that the writer did not have the defaults of its schema.
 *
 * @param names the fields, in the order in which they are read
 */
record AbsentFields(Class<?> type, List<String> names, FieldLayout layout, Warnings warnings) {

    /** @param written how many fields the writer had */
    void fill(@Nullable Object[] read, int written) {
        long found =
                Arrays.stream(read).filter(value -> value != WireFields.ABSENT).count();
        for (int i = 0; found < read.length && i < read.length; i++) {
            SchemaField field = layout.byJavaName().get(names.get(i));
            if (read[i] != WireFields.ABSENT || field == null) {
                continue;
            }
            Supplier<@Nullable Object> byDefault = field.byDefault();
            if (byDefault != null) {
                read[i] = byDefault.get();
            }
            if (byDefault == null || found < written) {
                warnings.add(("A %s from another replica lacks the field '%s', which was read as %s. Give a new field a"
                                + " default. A field that was renamed needs its old name among its aliases, and"
                                + " replicas that have only the old name cannot read it.")
                        .formatted(type.getName(), names.get(i), byDefault == null ? "null or zero" : "its default"));
            }
        }
    }
}
