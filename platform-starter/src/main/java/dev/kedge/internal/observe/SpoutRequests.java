package dev.kedge.internal.observe;

import dev.kedge.Origin;
import dev.kedge.TopologyOperations;
import dev.kedge.internal.engine.Engine;
import dev.kedge.internal.observe.Write.Preview;
import java.util.Map;

/** The requests that steer a spout in this replica. */
final class SpoutRequests {

    private final Engine engine;
    private final TopologyOperations operations;

    SpoutRequests(Engine engine, TopologyOperations operations) {
        this.engine = engine;
        this.operations = operations;
    }

    Write pause(Parameters parameters) {
        String spout = spoutOf(parameters);
        return new Write(
                () -> engine.isPaused(spout)
                        ? new Preview("'%s' is paused already in this replica.".formatted(spout), 0)
                        : new Preview(
                                ("'%s' will take in nothing more in this replica, until it is resumed or the process"
                                                + " restarts. Its open trees finish, and other replicas go on.")
                                        .formatted(spout),
                                1),
                () -> {
                    operations.pause(spout);
                    return Map.of("spout", spout);
                });
    }

    Write resume(Parameters parameters) {
        String spout = spoutOf(parameters);
        return new Write(
                () -> engine.isPaused(spout)
                        ? new Preview("'%s' will go on from where it was paused in this replica.".formatted(spout), 1)
                        : new Preview("'%s' is not paused in this replica.".formatted(spout), 0),
                () -> {
                    operations.resume(spout);
                    return Map.of("spout", spout);
                });
    }

    Write giveUp(Parameters parameters) {
        Origin record = recordOf(parameters);
        String name = Labels.of(record);
        return new Write(
                () -> new Preview(
                        ("If %s is still open in this replica, it will be retried no more, and dead-lettered."
                                        + " What its steps have done so far stays done.")
                                .formatted(name),
                        1),
                () -> {
                    operations.giveUp(record);
                    return Map.of("spout", record.spout(), "record", name);
                });
    }

    private Origin recordOf(Parameters parameters) {
        // The origin of a Source's message has no topic.
        parameters.allowNull("topic");
        String spout = spoutOf(parameters);
        Long partition = parameters.number("partition", Integer.MIN_VALUE, Integer.MAX_VALUE);
        Long offset = parameters.number("offset", Long.MIN_VALUE, Long.MAX_VALUE);
        if (partition == null || offset == null) {
            throw new IllegalArgumentException(
                    "give-up needs the record's partition and offset, and its topic if it has one");
        }
        return new Origin(spout, parameters.optional("topic"), partition.intValue(), offset);
    }

    private String spoutOf(Parameters parameters) {
        return engine.spout(parameters.required("spout")).name();
    }
}
