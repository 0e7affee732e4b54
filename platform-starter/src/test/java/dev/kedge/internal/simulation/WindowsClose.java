package dev.kedge.internal.simulation;

import dev.kedge.internal.state.store.StateRow;
import java.time.Instant;
import java.util.Optional;

/** G11: once input has stopped, time runs on past the newest record, and closes the windows and timers behind it. */
record WindowsClose(World world) {

    /** More than the longest chain of windows and timers can add to a record's time. */
    private static final long REACH_MILLIS = 30_000;

    /** A window or a timer that must yet close. */
    Optional<String> overdue() {
        for (Node node : world.layout.declaredNodes) {
            long due = node.actsOnTime() ? world.database.earliestDue(node) : StateRow.NEVER;
            if (due != StateRow.NEVER && due <= newestAbove(node) + REACH_MILLIS) {
                return Optional.of("%s has a pane or timer due at %s; its watermark is at %s, and the clock at %s"
                        .formatted(
                                node.name(),
                                Instant.ofEpochMilli(due),
                                Instant.ofEpochMilli(world.database.watermark(node)),
                                Instant.ofEpochMilli(world.clock.currentTimeMillis())));
            }
        }
        return Optional.empty();
    }

    private long newestAbove(Node node) {
        return world.layout.declared.spoutsAbove(node.name()).stream()
                .flatMap(spout -> world.broker.topic(spout.name()).sources().stream())
                .flatMap(partition -> partition.records.stream())
                .filter(record ->
                        record.timeIsCommitted && record.token.time() <= record.writtenAt + Producer.NEAR_FUTURE_MILLIS)
                .mapToLong(record -> record.token.time())
                .reduce(Long.MIN_VALUE, Math::max);
    }
}
