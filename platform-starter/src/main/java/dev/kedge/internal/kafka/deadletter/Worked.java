package dev.kedge.internal.kafka.deadletter;

/**
 * Which letters of one partition have been replayed or discarded.
 *
 * @param beyond those from the position's offset on
 * @param unlogged those of them that are known only by their copies on the replay topic
 */
record Worked(ReplayPosition position, OffsetSet beyond, OffsetSet unlogged) {

    boolean contains(long offset) {
        return offset < position.offset() || beyond.contains(offset);
    }

    /** The first offset from this one on whose letter may still wait. */
    long nextOpen(long from) {
        return beyond.nextAbsent(Math.max(from, position.offset()));
    }
}
