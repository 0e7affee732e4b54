package dev.kedge.internal.assembly;

import dev.kedge.internal.binding.Declaration;
import dev.kedge.internal.binding.Operation;
import dev.kedge.internal.engine.Engine;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.kafka.Kafka;
import dev.kedge.internal.kafka.deadletter.ReplayGuard;
import dev.kedge.internal.kafka.hop.HopPlan;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells a replay which bolts have forgotten a dead letter's record, and so would apply it again. */
public final class ReplayRetentionCheck implements Feature {

    private final Kafka kafka;
    private final Duration defaultRetention;
    private final boolean refuses;

    /** @param above the bolt, all that feed it, and the spouts of the hops into those */
    private record Marks(String bolt, Set<String> above, Duration retention) {}

    public ReplayRetentionCheck(Kafka kafka, Duration defaultRetention, boolean refuses) {
        this.kafka = kafka;
        this.defaultRetention = defaultRetention;
        this.refuses = refuses;
    }

    @Override
    public void attach(Engine engine, TopologyDefinition definition) {
        Topology declared = definition.declarations().topology();
        HopPlan plan = new HopPlan(definition.settings().name(), declared);
        List<Marks> marks = new ArrayList<>();
        for (Declaration bolt : definition.declarations().components()) {
            for (Operation handler : StatefulBolts.guarded(bolt)) {
                marks.add(new Marks(
                        bolt.name(), above(bolt.name(), handler.edges(), declared, plan), retentionOf(handler)));
            }
        }
        for (OutboxSink sink : OutboxSink.allOf(definition.declarations())) {
            marks.add(new Marks(sink.name(), above(sink.name(), sink.inputs(), declared, plan), defaultRetention));
        }
        kafka.guardReplays((spout, failed, age) ->
                riskOf(marks, spout, failed == null ? null : engine.topology().currentNameOf(failed), age));
    }

    private static Set<String> above(String step, List<Edge> inputs, Topology declared, HopPlan plan) {
        Set<String> above = new HashSet<>(Set.of(step));
        inputs.forEach(edge -> above.addAll(declared.namesAbove(edge.source())));
        plan.hops().stream()
                .filter(hop -> above.contains(hop.bolt()))
                .forEach(hop -> above.addAll(Set.of(hop.sink(), hop.spout())));
        return above;
    }

    private Duration retentionOf(Operation handler) {
        Operation.Idempotency idempotency = handler.idempotency();
        return Objects.requireNonNullElse(idempotency == null ? null : idempotency.retention(), defaultRetention);
    }

    /**
     * A bolt above or beside the one that failed has applied the record. The failed one, and those below it, have done so
     * only if the record reached them as several tuples, so such a letter is not refused.
     */
    private ReplayGuard.@Nullable Risk riskOf(List<Marks> marks, String spout, @Nullable String failed, Duration age) {
        if (spout.equals(failed)) {
            return null;
        }
        return marks.stream()
                .filter(each -> each.above().contains(spout) && age.compareTo(each.retention()) >= 0)
                .map(each -> new ReplayGuard.Risk(
                        each.bolt(), refuses && failed != null && !each.above().contains(failed)))
                .max(Comparator.comparing(ReplayGuard.Risk::refused))
                .orElse(null);
    }
}
