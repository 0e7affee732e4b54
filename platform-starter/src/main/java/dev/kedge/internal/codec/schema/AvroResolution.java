package dev.kedge.internal.codec.schema;

import dev.kedge.internal.codec.schema.ExtendedCodec.Losses;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericEnumSymbol;
import org.apache.avro.generic.IndexedRecord;
import org.jspecify.annotations.Nullable;

/**
 * How a writer's schema meets a reader's. It finds what Avro would pass over in silence: data that the reader has no
 * place for, and a number that would be read in another unit.
 */
final class AvroResolution {

    private final Schema written;

    /** The writer's fields are numbered through all its records. This has each record's first number. */
    private final Map<String, Integer> firstNumbers = new HashMap<>();

    /** For each record of the reader, the numbers that its fields had, or -1. */
    private final Map<String, int[]> numbers = new HashMap<>();

    private final Set<List<String>> paired = new HashSet<>();
    private final Map<Member, Loss> dropped = new HashMap<>();
    private final Map<Member, String> misread = new HashMap<>();

    /** A field or a symbol of one of the writer's types. */
    private record Member(String owner, String name) {}

    private record Loss(String field, boolean replaced) {}

    AvroResolution(Schema writer, Schema reader) {
        this.written = Schema.applyAliases(writer, reader);
        int next = 0;
        for (Schema schema : AvroSchemas.namedIn(written)) {
            if (schema.getType() == Schema.Type.RECORD) {
                firstNumbers.put(schema.getFullName(), next);
                next += schema.getFields().size();
            }
        }
        pair(written, reader, new Member("", ""));
    }

    /** The writer's schema, with the names that the reader's aliases give it. */
    Schema written() {
        return written;
    }

    /** The writer's number for each field of one of the reader's records. */
    int @Nullable [] numbersOf(Schema record) {
        return numbers.get(record.getFullName());
    }

    private void pair(Schema then, Schema now, Member holder) {
        if (then.isUnion()) {
            then.getTypes().forEach(branch -> pair(branch, now, holder));
        } else if (now.isUnion()) {
            branchFor(then, now).ifPresent(branch -> pair(then, branch, holder));
        } else if (unitOf(then) != null && unitOf(now) != null && !Objects.equals(unitOf(then), unitOf(now))) {
            misread.put(
                    holder,
                    "the field '%s' was written as %s, and would be read as %s"
                            .formatted(holder.name(), unitOf(then), unitOf(now)));
        } else if (then.getType() == now.getType()) {
            switch (then.getType()) {
                case RECORD -> pairFields(then, now);
                case ENUM ->
                    then.getEnumSymbols().stream()
                            .filter(symbol -> !now.hasEnumSymbol(symbol))
                            .forEach(symbol -> drop(then, symbol, now, true));
                case ARRAY -> pair(then.getElementType(), now.getElementType(), holder);
                case MAP -> pair(then.getValueType(), now.getValueType(), holder);
                default -> {}
            }
        }
    }

    private static Optional<Schema> branchFor(Schema then, Schema union) {
        List<Schema> branches = union.getTypes();
        return branches.stream()
                .filter(branch -> branch.getFullName().equals(then.getFullName()))
                .findFirst()
                .or(() -> branches.stream()
                        .filter(branch -> branch.getType() == then.getType()
                                || (then.getType() == Schema.Type.INT && branch.getType() == Schema.Type.LONG))
                        .findFirst());
    }

    private static @Nullable String unitOf(Schema schema) {
        String logical = schema.getProp("logicalType");
        return "decimal".equals(logical)
                ? "decimal with the scale " + Objects.requireNonNullElse(schema.getObjectProp("scale"), 0)
                : logical;
    }

    private void pairFields(Schema then, Schema now) {
        if (!paired.add(List.of(then.getFullName(), now.getFullName()))) {
            return;
        }
        int[] ofFields = new int[now.getFields().size()];
        Arrays.fill(ofFields, -1);
        numbers.putIfAbsent(now.getFullName(), ofFields);
        for (Schema.Field field : then.getFields()) {
            Schema.Field counterpart = now.getField(field.name());
            if (counterpart == null) {
                drop(then, field.name(), now, now.getFields().stream().anyMatch(f -> then.getField(f.name()) == null));
            } else {
                ofFields[counterpart.pos()] = firstNumbers.getOrDefault(then.getFullName(), 0) + field.pos();
                pair(field.schema(), counterpart.schema(), new Member(then.getFullName(), field.name()));
            }
        }
    }

    private void drop(Schema then, String member, Schema now, boolean replaced) {
        if (!AvroSchemas.ignoredBy(now).contains(member)) {
            dropped.put(new Member(then.getFullName(), member), new Loss(AvroSchemas.nameOf(now, member), replaced));
        }
    }

    boolean mayLoseData() {
        return !dropped.isEmpty() || !misread.isEmpty();
    }

    /**
     * Notes what the reader would lose of a generic value of the {@link #written} schema.
     *
     * @throws IOException if it would take a part for another value
     */
    void compare(@Nullable Object value, Losses losses) throws IOException {
        if (value instanceof IndexedRecord record) {
            for (Schema.Field field : record.getSchema().getFields()) {
                Member member = new Member(record.getSchema().getFullName(), field.name());
                Object content = record.get(field.pos());
                if (content != null && misread.containsKey(member)) {
                    throw new IOException(misread.get(member));
                }
                if (AvroValues.holdsData(content)) {
                    note(member, losses);
                    compare(content, losses);
                }
            }
        } else if (value instanceof GenericEnumSymbol<?> symbol) {
            note(new Member(symbol.getSchema().getFullName(), symbol.toString()), losses);
        } else if (value instanceof Map<?, ?> map) {
            compare(map.values(), losses);
        } else if (value instanceof Collection<?> elements) {
            for (Object element : elements) {
                compare(element, losses);
            }
        }
    }

    private void note(Member member, Losses losses) {
        Loss loss = dropped.get(member);
        if (loss != null) {
            losses.add(loss.field(), loss.replaced());
        }
    }
}
