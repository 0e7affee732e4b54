package dev.kedge.internal.codec.schema;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.DescriptorProtos.DescriptorProto;
import com.google.protobuf.DescriptorProtos.FieldDescriptorProto;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.OneofDescriptor;
import com.google.protobuf.UnknownFieldSet;
import dev.kedge.internal.codec.schema.ExtendedCodec.Losses;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The numbers and types of a message's fields, at any depth. Protobuf's encoding has neither types nor a sign that a
 * field is gone, so without the writer's shape a reader would take a changed field for another value, or for zero.
 */
final class ProtobufShape {

    private static final int REPEATED = 32;
    private static final int DEEPEST = 100;

    /** A range may run to the greatest number, but fields are reserved where they were. */
    private static final int LONGEST_RANGE = 100;

    private static final Set<FieldDescriptor.Type> VARINTS = Set.of(
            FieldDescriptor.Type.INT32,
            FieldDescriptor.Type.INT64,
            FieldDescriptor.Type.UINT32,
            FieldDescriptor.Type.UINT64,
            FieldDescriptor.Type.ENUM);
    private static final Set<FieldDescriptor.Type> ZIGZAGS =
            Set.of(FieldDescriptor.Type.SINT32, FieldDescriptor.Type.SINT64);
    private static final Set<FieldDescriptor.Type> TEXTS =
            Set.of(FieldDescriptor.Type.STRING, FieldDescriptor.Type.BYTES);

    /** @param message the index of its type, if it holds messages */
    private record Field(FieldDescriptor.Type type, boolean repeated, int message) {}

    /** Each type's fields by their numbers. The first is the message's own. */
    private final List<Map<Integer, Field>> types = new ArrayList<>();

    private ProtobufShape() {}

    static byte[] of(Descriptor root) {
        List<Descriptor> reached = reachedFrom(root);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        CodedOutputStream out = CodedOutputStream.newInstance(bytes);
        try {
            for (Descriptor type : reached) {
                out.writeUInt32NoTag(type.getFields().size());
                for (FieldDescriptor field : byNumber(type)) {
                    out.writeUInt32NoTag(field.getNumber());
                    out.writeUInt32NoTag(field.getType().toProto().getNumber() + (field.isRepeated() ? REPEATED : 0));
                    if (holdsMessages(field.getType())) {
                        out.writeUInt32NoTag(reached.indexOf(field.getMessageType()));
                    }
                }
            }
            out.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    static ProtobufShape parse(byte[] bytes) throws IOException {
        ProtobufShape shape = new ProtobufShape();
        CodedInputStream in = CodedInputStream.newInstance(bytes);
        while (!in.isAtEnd()) {
            Map<Integer, Field> fields = new HashMap<>();
            for (int left = in.readUInt32(); left > 0; left--) {
                int number = in.readUInt32();
                int kind = in.readUInt32();
                FieldDescriptor.Type type =
                        FieldDescriptor.Type.valueOf(FieldDescriptorProto.Type.forNumber(kind % REPEATED));
                fields.put(number, new Field(type, kind >= REPEATED, holdsMessages(type) ? in.readUInt32() : -1));
            }
            shape.types.add(fields);
        }
        return shape;
    }

    static Set<String> fieldsOf(Descriptor root) {
        Set<String> names = new HashSet<>();
        for (Descriptor type : reachedFrom(root)) {
            type.getFields().forEach(field -> names.add(nameOf(type, field.getNumber())));
            for (DescriptorProto.ReservedRange range : type.toProto().getReservedRangeList()) {
                IntStream.range(range.getStart(), range.getEnd())
                        .limit(LONGEST_RANGE)
                        .forEach(number -> names.add(nameOf(type, number)));
            }
        }
        return names;
    }

    private static String nameOf(Descriptor type, int number) {
        return "protobuf:" + type.getName() + '.' + number;
    }

    private static List<Descriptor> reachedFrom(Descriptor root) {
        List<Descriptor> reached = new ArrayList<>(List.of(root));
        for (int i = 0; i < reached.size(); i++) {
            for (FieldDescriptor field : byNumber(reached.get(i))) {
                if (holdsMessages(field.getType()) && !reached.contains(field.getMessageType())) {
                    reached.add(field.getMessageType());
                }
            }
        }
        return reached;
    }

    private static List<FieldDescriptor> byNumber(Descriptor type) {
        return type.getFields().stream()
                .sorted(Comparator.comparingInt(FieldDescriptor::getNumber))
                .toList();
    }

    private static boolean holdsMessages(FieldDescriptor.Type type) {
        return type == FieldDescriptor.Type.MESSAGE || type == FieldDescriptor.Type.GROUP;
    }

    /**
     * Notes the data of a message of this shape that a reader has no field for.
     *
     * @throws IOException if the reader would take some of it for another value
     */
    void compare(UnknownFieldSet message, Descriptor reader, Losses losses) throws IOException {
        compare(message, 0, reader, losses, 0);
    }

    private void compare(UnknownFieldSet message, int index, Descriptor reader, Losses losses, int depth)
            throws IOException {
        if (depth > DEEPEST) {
            throw new IOException("it is nested deeper than " + DEEPEST + " levels");
        }
        Map<Integer, Field> written = types.get(index);
        Set<OneofDescriptor> chosen = new HashSet<>();
        for (Map.Entry<Integer, UnknownFieldSet.Field> entry : message.asMap().entrySet()) {
            int number = entry.getKey();
            Field then = written.get(number);
            FieldDescriptor now = reader.findFieldByNumber(number);
            if (then == null) {
                // The writer only passed it on.
                continue;
            }
            if (now == null) {
                if (!reader.isReservedNumber(number)) {
                    losses.add(
                            nameOf(reader, number),
                            reader.getFields().stream().anyMatch(each -> !written.containsKey(each.getNumber())));
                }
                continue;
            }
            if (!keepsItsValue(then, now, entry.getValue())) {
                throw new IOException("field %d of %s was written as %s, and its value does not fit %s %s"
                        .formatted(
                                number,
                                reader.getName(),
                                label(then.type(), then.repeated()),
                                label(now.getType(), now.isRepeated()),
                                now.getName()));
            }
            if (now.getContainingOneof() != null && !chosen.add(now.getContainingOneof())) {
                throw new IOException("several fields of %s hold data that are now in the oneof %s"
                        .formatted(reader.getName(), now.getContainingOneof().getName()));
            }
            if (holdsMessages(then.type())) {
                List<UnknownFieldSet> nested = new ArrayList<>(entry.getValue().getGroupList());
                for (ByteString each : entry.getValue().getLengthDelimitedList()) {
                    nested.add(UnknownFieldSet.parseFrom(each));
                }
                for (UnknownFieldSet each : nested) {
                    compare(each, then.message(), now.getMessageType(), losses, depth + 1);
                }
            }
        }
    }

    private static String label(FieldDescriptor.Type type, boolean repeated) {
        return (repeated ? "repeated " : "") + type.name().toLowerCase(Locale.ROOT);
    }

    private static boolean keepsItsValue(Field then, FieldDescriptor now, UnknownFieldSet.Field content)
            throws IOException {
        FieldDescriptor.Type from = then.type();
        FieldDescriptor.Type to = now.getType();
        if (then.repeated() && !now.isRepeated()) {
            return false;
        }
        if (from == to) {
            return true;
        }
        if (TEXTS.contains(from) && TEXTS.contains(to)) {
            return to == FieldDescriptor.Type.BYTES
                    || content.getLengthDelimitedList().stream().allMatch(ByteString::isValidUtf8);
        }
        if (!(VARINTS.contains(from) && VARINTS.contains(to)) && !(ZIGZAGS.contains(from) && ZIGZAGS.contains(to))) {
            return false;
        }
        List<Long> numbers = new ArrayList<>(content.getVarintList());
        for (ByteString packed : content.getLengthDelimitedList()) {
            for (CodedInputStream in = packed.newCodedInput(); !in.isAtEnd(); ) {
                numbers.add(in.readRawVarint64());
            }
        }
        return numbers.stream().allMatch(varint -> fits(varint, from, to));
    }

    private static boolean fits(long varint, FieldDescriptor.Type from, FieldDescriptor.Type to) {
        boolean aboveInt64 = from == FieldDescriptor.Type.UINT64 && varint < 0;
        return switch (to) {
            case INT32, ENUM -> !aboveInt64 && varint == (int) varint;
            case UINT32, SINT32 -> varint >>> Integer.SIZE == 0;
            case INT64 -> !aboveInt64;
            case UINT64 -> varint >= 0;
            default -> true;
        };
    }
}
