package dev.kedge.internal.state;

import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.scheduler.Scheduler;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What becomes of one bolt's tuples whose windows have all closed. Thread-safe. */
public final class LateTuples {

    private final Set<String> timerSpouts;
    private final @Nullable RecentTrouble dropped;

    /**
     * @param declared the topology as the application wrote it, with its sinks
     * @param timerSpouts the spouts that bring expired values to their bolts
     */
    public LateTuples(
            Topology declared, String bolt, @Nullable Windows windows, Set<String> timerSpouts, Scheduler scheduler) {
        this.timerSpouts = timerSpouts;
        this.dropped = windows == null
                        || declared.outputsOf(bolt).stream()
                                .anyMatch(edge -> edge.stream().equals(windows.lateStream()))
                ? null
                : new RecentTrouble(
                        scheduler,
                        ("'%s' drops tuples that come after their windows have closed, because nothing takes its stream"
                                        + " '%s'. Read or publish that stream, or raise the lateness.")
                                .formatted(bolt, windows.lateStream()));
    }

    /**
     * Whether it descends from a timer, and so belongs in the earliest open window if its own have closed. A timer may be
     * set behind the watermark, where no window could have waited for it.
     */
    boolean isNeverLate(Delivery input) {
        return !timerSpouts.isEmpty()
                && input.origins().stream().anyMatch(origin -> timerSpouts.contains(origin.spout()));
    }

    void met() {
        if (dropped != null) {
            dropped.occurred();
        }
    }

    Optional<String> trouble() {
        return dropped == null ? Optional.empty() : dropped.trouble();
    }
}
