package dev.kedge.internal.codec.schema;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.Message;
import com.google.protobuf.UnknownFieldSet;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Generated Protobuf messages: a version, the writer's {@link ProtobufShape}, and the message in Protobuf's encoding. */
final class ProtobufCodec implements ExtendedCodec<Message> {

    private static final int VERSION = 1;
    private static final String DYNAMIC = "A DynamicMessage has no class to be read as. Use a generated message";

    private final Map<Class<?>, Generated> generated = new ConcurrentHashMap<>();

    private static final class Generated {

        final Message prototype;
        final byte[] shape;

        Generated(Class<?> type) {
            Method method = ClassUtils.getStaticMethod(type, "getDefaultInstance");
            if (method == null) {
                throw new IllegalArgumentException(
                        type == DynamicMessage.class ? DYNAMIC : type.getName() + " is not a generated message");
            }
            ReflectionUtils.makeAccessible(method);
            this.prototype = (Message) Objects.requireNonNull(ReflectionUtils.invokeMethod(method, null));
            this.shape = ProtobufShape.of(prototype.getDescriptorForType());
        }
    }

    private Generated generated(Class<?> type) {
        return generated.computeIfAbsent(type, Generated::new);
    }

    @Override
    public String name() {
        return "kedge-protobuf";
    }

    @Override
    public Class<Message> type() {
        return Message.class;
    }

    @Override
    public boolean canDecodeAs(Class<?> declared) {
        return !Modifier.isAbstract(declared.getModifiers()) && declared != DynamicMessage.class;
    }

    @Override
    public Optional<String> obstacle(Class<?> declared) {
        return declared == DynamicMessage.class ? Optional.of(DYNAMIC) : Optional.empty();
    }

    @Override
    public byte[] encode(Message value) throws IOException {
        byte[] shape = generated(value.getClass()).shape;
        byte[] bytes = new byte[1 + CodedOutputStream.computeByteArraySizeNoTag(shape) + value.getSerializedSize()];
        CodedOutputStream out = CodedOutputStream.newInstance(bytes);
        out.useDeterministicSerialization();
        out.writeRawByte(VERSION);
        out.writeByteArrayNoTag(shape);
        value.writeTo(out);
        return bytes;
    }

    @Override
    public Message decode(byte[] bytes, Class<? extends Message> type) throws IOException {
        return decode(bytes, type, Losses.IGNORED);
    }

    @Override
    public Message decode(byte[] bytes, Class<? extends Message> type, Losses losses) throws IOException {
        Generated reader = generated(type);
        CodedInputStream in = CodedInputStream.newInstance(bytes);
        int version = in.readRawByte();
        if (version != VERSION) {
            throw new IOException("its form has the version " + version + ", and this release reads " + VERSION);
        }
        byte[] shape = in.readByteArray();
        int start = in.getTotalBytesRead();
        if (!Arrays.equals(shape, reader.shape)) {
            ProtobufShape.parse(shape)
                    .compare(UnknownFieldSet.parseFrom(in), reader.prototype.getDescriptorForType(), losses);
        }
        return reader.prototype.getParserForType().parseFrom(bytes, start, bytes.length - start);
    }

    /** Its encoding with all fields in the order of their numbers, also those that this release's class does not know. */
    @Override
    public byte[] identity(Message key) throws IOException {
        byte[] bytes = new byte[key.getSerializedSize()];
        CodedOutputStream out = CodedOutputStream.newInstance(bytes);
        out.useDeterministicSerialization();
        key.writeTo(out);
        return inOrder(ByteString.copyFrom(bytes), key.getDescriptorForType()).toByteArray();
    }

    private static ByteString inOrder(ByteString message, Descriptor type) throws IOException {
        UnknownFieldSet.Builder ordered = UnknownFieldSet.newBuilder();
        for (Map.Entry<Integer, UnknownFieldSet.Field> entry :
                UnknownFieldSet.parseFrom(message).asMap().entrySet()) {
            FieldDescriptor field = type.findFieldByNumber(entry.getKey());
            UnknownFieldSet.Field content = entry.getValue();
            if (field != null && field.getType() == FieldDescriptor.Type.MESSAGE) {
                UnknownFieldSet.Field.Builder nested = UnknownFieldSet.Field.newBuilder();
                for (ByteString each : content.getLengthDelimitedList()) {
                    nested.addLengthDelimited(inOrder(each, field.getMessageType()));
                }
                content = nested.build();
            }
            ordered.addField(entry.getKey(), content);
        }
        return ordered.build().toByteString();
    }

    @Override
    public String describeKey(Class<?> declared) {
        return declared.getSimpleName();
    }

    @Override
    public Object legible(Message value) {
        Map<String, Object> members = new LinkedHashMap<>();
        value.getAllFields().forEach((field, content) -> members.put(field.getName(), legibleField(field, content)));
        if (value.getUnknownFields().getSerializedSize() > 0) {
            members.put("@unknown", value.getUnknownFields().toByteArray());
        }
        return members;
    }

    private Object legibleField(FieldDescriptor field, Object content) {
        if (!(content instanceof List<?> elements)) {
            return legibleElement(field, content);
        }
        if (!field.isMapField()) {
            return elements.stream().map(each -> legibleElement(field, each)).toList();
        }
        FieldDescriptor key = field.getMessageType().findFieldByNumber(1);
        FieldDescriptor value = field.getMessageType().findFieldByNumber(2);
        Map<String, Object> map = new TreeMap<>();
        for (Object each : elements) {
            Message entry = (Message) each;
            map.put(legibleElement(key, entry.getField(key)).toString(), legibleElement(value, entry.getField(value)));
        }
        return map;
    }

    private Object legibleElement(FieldDescriptor field, Object element) {
        return switch (field.getType()) {
            case MESSAGE, GROUP -> legible((Message) element);
            case ENUM -> ((EnumValueDescriptor) element).getName();
            case BYTES -> ((ByteString) element).toByteArray();
            case UINT32, FIXED32 -> Integer.toUnsignedLong((Integer) element);
            case UINT64, FIXED64 -> new BigInteger(Long.toUnsignedString((Long) element));
            default -> element;
        };
    }

    @Override
    public Set<String> fields(Class<?> declared) {
        return canDecodeAs(declared)
                ? ProtobufShape.fieldsOf(generated(declared).prototype.getDescriptorForType())
                : Set.of();
    }

    @Override
    public boolean isImmutable() {
        return true;
    }

    @Override
    public byte[] bare(Message value) {
        return value.toByteArray();
    }

    @Override
    public List<Class<?>> internals() {
        return List.of(UnknownFieldSet.class, Descriptor.class);
    }
}
