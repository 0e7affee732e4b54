package dev.kedge.internal.simulation;

import dev.kedge.Expired;
import dev.kedge.Grouping;
import dev.kedge.Pane;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Stream;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.kafka.hop.Hop;
import dev.kedge.internal.kafka.hop.HopPlan;
import dev.kedge.internal.state.Firing;
import dev.kedge.internal.window.StatefulBolt;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A drawn topology, with the components that Kedge adds to it for panes, timers and hops. */
final class Layout {

    private static final Set<Grouping> NEED_THEIR_TASKS = EnumSet.of(Grouping.ALL, Grouping.CUSTOM, Grouping.DIRECT);

    /** Upstream first. */
    final List<Node> declaredNodes;

    final Topology declared;

    final Set<String> timerSpouts = new HashSet<>();

    /** Null if no edge crosses replicas. */
    private final HopPlan plan;

    private final Topology running;
    private final Map<String, String> paddings = new HashMap<>();
    private final Map<String, Node> nodes = new LinkedHashMap<>();
    private final Map<String, List<List<Receiver>>> receivers = new HashMap<>();

    /** @param copies how many of its tasks get each tuple */
    record Receiver(Node node, Grouping grouping, int copies) {}

    Layout(List<Node> drawn, Topology declared, boolean distributed) {
        this.declaredNodes = drawn;
        this.declared = declared;
        this.plan = distributed ? new HopPlan("simulation", declared) : null;
        Topology extended = declared;
        for (Node node : drawn) {
            add(node);
            if (node.has(Node.Trait.INTERVAL_JOIN) && node.has(Node.Trait.BULKY)) {
                declared.inputsOf(node.name()).forEach(edge -> paddings.put(edge.source(), node.padding()));
            }
            if (node.actsOnTime()) {
                Component bolt = declared.component(node.name());
                Component due = StatefulBolt.dueSpout(bolt, dueType(node));
                extended = extended.with(due).with(StatefulBolt.dueEdge(bolt));
                add(Node.plain(due.name(), Node.Style.DUE));
                if (node.has(Node.Trait.TIMERS)) {
                    timerSpouts.add(due.name());
                }
            }
        }
        for (Hop hop : hops()) {
            add(Node.plain(hop.sink(), Node.Style.SINK));
            add(Node.plain(hop.spout(), Node.Style.RELAY));
        }
        this.running = plan == null ? extended : plan.cut(extended, (name, tasks) -> tasks);
        running.components()
                .forEach(sender -> receivers.put(
                        sender.name(),
                        sender.streams().stream()
                                .map(stream -> receiversOf(sender, stream))
                                .toList()));
    }

    private static Class<?> dueType(Node node) {
        if (node.time() != null) {
            return Pane.class;
        }
        return node.has(Node.Trait.REARMS) ? Firing.class : Expired.class;
    }

    /** What a component's tuples are padded with, since a bulky join keeps them. */
    String paddingOfEmits(Node sender) {
        return paddings.getOrDefault(sender.name(), "");
    }

    private void add(Node node) {
        nodes.put(node.name(), node);
    }

    private List<Receiver> receiversOf(Component sender, Stream stream) {
        return running.outputsOf(sender.name()).stream()
                .filter(edge -> edge.stream().equals(stream.name()) && nodes.containsKey(edge.target()))
                .map(edge -> new Receiver(node(edge.target()), edge.grouping(), copiesOn(edge)))
                .toList();
    }

    int copiesOn(Edge edge) {
        return switch (edge.grouping()) {
            case ALL -> node(edge.target()).tasks();
            case CUSTOM -> Math.min(2, node(edge.target()).tasks());
            default -> 1;
        };
    }

    /** Null for the sink of late tuples and reports, which is outside the account. */
    Node node(String name) {
        return nodes.get(name);
    }

    Collection<Node> nodes() {
        return nodes.values();
    }

    List<Receiver> receivers(Node sender, int stream) {
        return receivers.get(sender.name()).get(stream);
    }

    List<Hop> hops() {
        return plan == null ? List.of() : plan.hops();
    }

    List<Hop> hopsAbove(String component) {
        return plan == null ? List.of() : plan.above(component);
    }

    /** What one replica runs. Replicas need not agree on their bolts' parallelism and concurrency. */
    Topology forReplica(Dice dice) {
        return new Topology(
                running.components().stream()
                        .map(each ->
                                each.kind() == Component.Kind.BOLT && dice.chance(0.2) ? resized(each, dice) : each)
                        .toList(),
                running.edges());
    }

    private Component resized(Component bolt, Dice dice) {
        boolean fixed =
                running.inputsOf(bolt.name()).stream().anyMatch(edge -> NEED_THEIR_TASKS.contains(edge.grouping()));
        int tasks = fixed ? bolt.parallelism() : 1 + dice.below(3);
        return new Component(
                bolt.name(),
                bolt.storedName(),
                bolt.kind(),
                bolt.where(),
                tasks,
                dice.pick(1, 3),
                bolt.streams(),
                null,
                null);
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder();
        for (Node node : declaredNodes) {
            text.append(node).append('\n');
            for (Edge edge : declared.inputsOf(node.name())) {
                boolean crosses = hops().stream().anyMatch(hop -> hop.edges().contains(edge));
                text.append("    from %s:%s by %s%s\n"
                        .formatted(edge.source(), edge.stream(), edge.grouping(), crosses ? ", over a hop" : ""));
            }
        }
        return text.toString();
    }
}
