package dev.kedge.internal.observe;

import dev.kedge.internal.engine.Progress;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.spi.BrokerStatus;
import dev.kedge.internal.spi.Commits;
import dev.kedge.internal.spi.Outboxes;
import dev.kedge.internal.spi.StoreStatus;
import dev.kedge.internal.spi.Troubles;
import dev.kedge.internal.spi.Watermarks;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What there is to observe beside the engine.
 *
 * @param declared the topology as the application wrote it, with its sinks
 * @param kafkaSpouts the spouts that read topics
 */
public record ObservationContext(
        String name,
        Topology declared,
        Set<String> kafkaSpouts,
        Scheduler scheduler,
        @Nullable BrokerStatus broker,
        @Nullable Watermarks watermarks,
        @Nullable Commits commits,
        @Nullable StoreStatus store,
        @Nullable Outboxes outboxes,
        Repairs repairs,
        List<Troubles> reporters) {

    List<BrokerStatus.Partition> partitions() {
        return broker == null ? List.of() : broker.partitions();
    }

    List<String> troubles() {
        return reporters.stream()
                .flatMap(reporter -> reporter.troubles().stream())
                .distinct()
                .toList();
    }

    /** The bolts that have windows or timers. */
    Set<String> timedBolts() {
        return watermarks == null ? Set.of() : watermarks.components();
    }

    Map<String, Commits.Totals> commitsByBolt() {
        return commits == null ? Map.of() : commits.byBolt();
    }

    /** NaN while the bolt has no watermark. */
    double watermarkLagMillis(String bolt) {
        long watermark = watermarks == null ? Progress.NONE : watermarks.watermark(bolt);
        return watermark == Progress.NONE
                ? Double.NaN
                : Math.max(0, (double) scheduler.currentTimeMillis() - watermark);
    }
}
