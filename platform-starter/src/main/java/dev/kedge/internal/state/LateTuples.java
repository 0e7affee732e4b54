package dev.kedge.internal.state;

import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Stream;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.scheduler.Scheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** What becomes of one bolt's late tuples. Thread-safe. */
public final class LateTuples {

    private final Set<String> timerSpouts;

    /** The steps that the results of joins have in their ids. */
    private final List<String> joinSteps = new ArrayList<>();

    /** By the late streams that nothing takes. */
    private final Map<String, RecentTrouble> dropped = new TreeMap<>();

    /**
     * @param declared the topology as the application wrote it, with its sinks
     * @param timed the rules of the bolts that have any
     * @param timerSpouts the spouts that bring expired values to their bolts
     */
    public LateTuples(
            Topology declared,
            String bolt,
            Map<String, TimeRules> timed,
            Set<String> timerSpouts,
            Scheduler scheduler) {
        this.timerSpouts = timerSpouts;
        timed.forEach((name, rules) -> {
            if (rules instanceof IntervalJoin join) {
                declared.component(name).streams().stream()
                        .map(Stream::name)
                        .filter(stream -> join.sides().stream()
                                .noneMatch(side -> side.lateStream().equals(stream)))
                        .forEach(stream -> joinSteps.add('/' + declared.storedNameOf(name) + ':' + stream + ':'));
            }
        });
        TimeRules own = timed.get(bolt);
        for (Edge input : own == null ? List.<Edge>of() : declared.inputsOf(bolt)) {
            String late = Objects.requireNonNull(own).lateStream(input.source(), input.stream());
            if (declared.outputsOf(bolt).stream()
                    .noneMatch(edge -> edge.stream().equals(late))) {
                String when = own instanceof Windows ? "after their windows have closed" : "behind its watermark";
                dropped.put(
                        late,
                        new RecentTrouble(
                                scheduler,
                                "'%s' drops tuples that come %s, because nothing takes its stream '%s'. Read or publish that stream, or raise the lateness."
                                        .formatted(bolt, when, late)));
            }
        }
    }

    /**
     * Whether it counts as having the watermark's time if it would be late. No watermark could have waited for a timer that
     * was set behind it, or for the result of a tuple that a join took although it was beyond the lateness.
     */
    boolean isNeverLate(Delivery input) {
        return joinSteps.stream().anyMatch(step -> input.path().contains(step))
                || (!timerSpouts.isEmpty()
                        && input.origins().stream().anyMatch(origin -> timerSpouts.contains(origin.spout())));
    }

    void met(String stream) {
        Optional.ofNullable(dropped.get(stream)).ifPresent(RecentTrouble::occurred);
    }

    List<String> troubles() {
        return dropped.values().stream()
                .flatMap(each -> each.trouble().stream())
                .toList();
    }
}
