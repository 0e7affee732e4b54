package dev.kedge.internal.codec.schema;

import java.nio.ByteBuffer;
import java.util.List;

/** Avro's bytes: what remains of a buffer. Jackson has a form of its own for them, so this serves only hops. */
final class ByteBufferCodec implements ExtendedCodec<ByteBuffer> {

    static byte[] remaining(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.remaining()];
        buffer.duplicate().get(bytes);
        return bytes;
    }

    @Override
    public String name() {
        return "kedge-buffer";
    }

    @Override
    public Class<ByteBuffer> type() {
        return ByteBuffer.class;
    }

    @Override
    public byte[] encode(ByteBuffer value) {
        return remaining(value);
    }

    @Override
    public ByteBuffer decode(byte[] bytes, Class<? extends ByteBuffer> type) {
        return ByteBuffer.wrap(bytes);
    }

    @Override
    public Object legible(ByteBuffer value) {
        return remaining(value);
    }

    @Override
    public List<Class<?>> internals() {
        return List.of(ByteBuffer.class);
    }
}
