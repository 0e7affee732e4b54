package dev.kedge.internal.kafka.consumer;

import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Finds the messages in a record. Each has a tree of its own, and the record is committed when all have finished. */
@FunctionalInterface
public interface Unpacking {

    /** Returns one or more records, at the offset of the given one. */
    List<ConsumerRecord<byte[], byte[]>> unpack(ConsumerRecord<byte[], byte[]> record);
}
