package dev.kedge.internal.codec.schema;

import com.google.protobuf.ByteString;
import java.util.List;

/** Protobuf's bytes, outside a message. */
final class ByteStringCodec implements ExtendedCodec<ByteString> {

    @Override
    public String name() {
        return "kedge-byte-string";
    }

    @Override
    public Class<ByteString> type() {
        return ByteString.class;
    }

    @Override
    public byte[] encode(ByteString value) {
        return value.toByteArray();
    }

    @Override
    public ByteString decode(byte[] bytes, Class<? extends ByteString> type) {
        return ByteString.copyFrom(bytes);
    }

    @Override
    public Object legible(ByteString value) {
        return value.toByteArray();
    }

    @Override
    public List<Class<?>> internals() {
        return List.of(ByteString.class);
    }
}
