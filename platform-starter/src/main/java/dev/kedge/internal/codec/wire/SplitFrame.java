package dev.kedge.internal.codec.wire;

/**
 * A frame whose body is encoded and whose head is not, so that a parcel can store once what the heads have in common.
 *
 * @param edge the id of its edge
 * @param id with its spout's stored name
 * @param body the annotations, the key and the payload, as a frame has them
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared, and a copy would cost what it saves.
public record SplitFrame(int edge, int sourceTask, FrameId.Numbered id, long eventTime, byte[] body) {}
