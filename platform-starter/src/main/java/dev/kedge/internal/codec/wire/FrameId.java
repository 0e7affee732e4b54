package dev.kedge.internal.codec.wire;

import dev.kedge.Origin;
import java.util.List;

/** What a tuple is known by on the far side of a hop. */
public sealed interface FrameId {

    /** The tuple's path. */
    String text();

    List<Origin> origins();

    /** The id of a Kafka record. State knows records by this text, so its form must not change. */
    static String ofRecord(String topic, int partition, long offset, long timestamp) {
        return topic + ':' + partition + ':' + offset + ':' + timestamp;
    }

    /** Any id. */
    record Text(String text, List<Origin> origins) implements FrameId {}

    /**
     * The id of a tuple that descends from one Kafka record. Its text is made only if it is asked for.
     *
     * @param timestamp the record's
     */
    record Numbered(Stem stem, long offset, long timestamp) implements FrameId {

        @Override
        public String text() {
            return ofRecord(stem.topic(), stem.partition(), offset, timestamp) + stem.steps();
        }

        @Override
        public List<Origin> origins() {
            return List.of(new Origin(stem.spout(), stem.topic(), stem.partition(), offset));
        }

        Numbered withSpout(String name) {
            return name.equals(stem.spout())
                    ? this
                    : new Numbered(new Stem(name, stem.topic(), stem.partition(), stem.steps()), offset, timestamp);
        }

        /** That of a descendant. */
        public Numbered followedBy(String steps) {
            return new Numbered(
                    new Stem(stem.spout(), stem.topic(), stem.partition(), stem.steps() + steps), offset, timestamp);
        }
    }

    /**
     * What the ids of many tuples have in common.
     *
     * @param steps the path from the record to the tuple
     */
    record Stem(String spout, String topic, int partition, String steps) {}
}
