package dev.kedge.internal.kafka.consumer;

import dev.kedge.internal.graph.Component;
import dev.kedge.internal.kafka.AdminCalls;
import dev.kedge.internal.kafka.Subscription;
import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.spi.TroubleLog;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks for offsets that a renamed spout committed under its new name, which it would leave behind for its former one's. */
public final class AbandonedGroups implements Scheduler.Job {

    private static final Logger LOG = LoggerFactory.getLogger(AbandonedGroups.class);
    private static final long PERIOD = TimeUnit.SECONDS.toNanos(5);

    private final Function<Subscription, Admin> admins;
    private final List<Renamed> spouts;
    private final TroubleLog troubles;
    private volatile List<String> conflicts = List.of();

    /** A spout, and the group that it would have without a former name. */
    public record Renamed(Component spout, String group, Subscription subscription) {}

    public AbandonedGroups(Function<Subscription, Admin> admins, List<Renamed> spouts, TroubleLog troubles) {
        this.admins = admins;
        this.spouts = spouts;
        this.troubles = troubles;
    }

    /** A problem for each such spout. Any thread may ask. */
    public List<String> conflicts() {
        return conflicts;
    }

    @Override
    public long runOnce() {
        try {
            conflicts = spouts.stream()
                    .filter(this::hasOffsets)
                    .map(AbandonedGroups::describe)
                    .toList();
        } catch (KafkaException e) {
            LOG.debug("The groups of renamed spouts cannot be looked at yet", e);
            return PERIOD;
        }
        troubles.replace(this, conflicts);
        return conflicts.isEmpty() ? Scheduler.NEVER : PERIOD;
    }

    private boolean hasOffsets(Renamed renamed) {
        return AdminCalls.hasOffsets(
                admins.apply(renamed.subscription()), renamed.group(), renamed.subscription()::reads);
    }

    private static String describe(Renamed renamed) {
        Component spout = renamed.spout();
        return ("%s: '%s' was formerly '%s', but the group '%s' has offsets too, so records that were read under the new"
                        + " name would be read and counted again. Remove formerly to go on from those offsets, or delete that"
                        + " group to go on from the former name's.")
                .formatted(spout.where(), spout.name(), spout.storedName(), renamed.group());
    }
}
