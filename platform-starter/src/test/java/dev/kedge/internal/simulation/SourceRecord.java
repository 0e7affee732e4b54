package dev.kedge.internal.simulation;

import dev.kedge.Origin;
import java.util.List;

/** A record in a simulated topic, and what has happened to it. */
final class SourceRecord {

    /** A replayed dead letter has its record's id, and a hop's record its tuple's. */
    final String id;

    /** Where it was first written. */
    final Origin origin;

    final Token token;

    /** By its producer's clock. */
    final long timestamp;

    /** By the true clock. */
    final long writtenAt;

    /** Null unless it is in a hop. */
    final Relayed relayed;

    boolean finished;

    /** Whether one of its trees has ended with no event time. */
    boolean undated;

    /** Whether the tree that its partition's commit rests on ended with an event time. */
    boolean timeIsCommitted;

    /** What a tuple takes across a hop beside its id and payload. */
    record Relayed(int stream, int sourceTask, long eventTime, Object key, List<Origin> origins) {}

    SourceRecord(String id, Origin origin, Token token, long timestamp, long writtenAt, Relayed relayed) {
        this.origin = origin;
        this.id = id;
        this.token = token;
        this.timestamp = timestamp;
        this.writtenAt = writtenAt;
        this.relayed = relayed;
    }

    SourceRecord again() {
        return new SourceRecord(id, origin, token, timestamp, writtenAt, relayed);
    }

    @Override
    public String toString() {
        return token.name() + " at " + id;
    }
}
