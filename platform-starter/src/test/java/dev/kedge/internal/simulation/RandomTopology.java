package dev.kedge.internal.simulation;

import dev.kedge.Grouping;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Stream;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.state.Windows;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Draws up to three spouts and five bolts, in any mix that Kedge starts without a warning. */
final class RandomTopology {

    static final String LATE = "late";

    private static final List<Stream> STREAMS = List.of(
            Stream.of(Stream.DEFAULT, Token.class), Stream.of("side", Token.class), Stream.of(LATE, Token.class));

    private final Dice dice;
    private final double statefulness;
    private final List<Node> nodes = new ArrayList<>();
    private final List<Component> components = new ArrayList<>();
    private final List<Edge> edges = new ArrayList<>();

    private RandomTopology(Dice dice) {
        this.dice = dice;
        this.statefulness = dice.pick(0.0, 0.4, 0.6, 0.9);
    }

    static Layout draw(Dice dice, boolean distributed) {
        RandomTopology drawn = new RandomTopology(dice);
        if (dice.chance(0.2)) {
            drawn.addSpout("rules", EnumSet.of(Node.Trait.BROADCAST));
        }
        IntStream.range(0, dice.pick(1, 1, 2)).forEach(i -> drawn.addSpout("s" + i, EnumSet.noneOf(Node.Trait.class)));
        IntStream.range(0, 1 + dice.below(5)).forEach(i -> drawn.addBolt("b" + i));
        IntStream.range(0, dice.pick(0, 0, 0, 0, 1, 1, 2)).forEach(i -> drawn.addOutbox("__publish-t" + i));
        return new Layout(drawn.nodes, new Topology(drawn.components, drawn.edges), distributed);
    }

    private void addSpout(String name, Set<Node.Trait> traits) {
        add(traits, Node.Trait.KEYED, dice.chance(0.7));
        Node node =
                new Node(name, dice.pick(Node.Style.EMITTER, Node.Style.READER), dice.pick(1, 1, 2), 0, traits, null);
        nodes.add(node);
        components.add(new Component(
                name,
                storedName(name),
                node.has(Node.Trait.BROADCAST) ? Component.Kind.BROADCAST_SPOUT : Component.Kind.SPOUT,
                name,
                node.tasks(),
                1,
                STREAMS.subList(0, 1),
                node.has(Node.Trait.KEYED) ? "key" : null,
                "time"));
    }

    /** Every other component has been renamed, so that whatever takes one of its names for the other goes wrong. */
    private static String storedName(String name) {
        return name.hashCode() % 2 == 0 ? "former-" + name : name;
    }

    private record Input(Node sender, int stream) {}

    private void addBolt(String name) {
        List<Input> inputs = drawInputs();
        boolean unstable = inputs.stream().anyMatch(input -> input.sender().has(Node.Trait.UNSTABLE_IDS));
        Set<Node.Trait> traits = EnumSet.noneOf(Node.Trait.class);
        add(
                traits,
                Node.Trait.MIXED_INPUTS,
                inputs.stream().anyMatch(input -> input.sender().mixes()));
        Node node = dice.chance(statefulness) ? ledgered(name, traits, unstable) : stateless(name, traits);
        add(traits, Node.Trait.TICKS, node.style() != Node.Style.SINK && dice.chance(0.07));
        add(
                traits,
                Node.Trait.UNSTABLE_IDS,
                node.has(Node.Trait.JOINS)
                        || node.has(Node.Trait.TICKS)
                        || (unstable && !node.has(Node.Trait.BUSINESS_KEY)));
        nodes.add(node);
        inputs.forEach(input -> subscribe(node, input));
        components.add(
                node.style() == Node.Style.SINK
                        ? Component.sink(name, name, node.tasks())
                        : new Component(
                                name,
                                storedName(name),
                                Component.Kind.BOLT,
                                name,
                                node.tasks(),
                                dice.pick(1, 1, 2, 8),
                                STREAMS,
                                null,
                                null));
        if (node.has(Node.Trait.WINDOWS)) {
            components.add(Component.sink(name + '-' + LATE, name, 1));
            edges.add(Edge.internal(name, LATE, name + '-' + LATE, Grouping.SHUFFLE, name));
        }
    }

    /** Start-up refuses a stream whose ids are unstable. */
    private void addOutbox(String name) {
        List<Input> inputs = drawInputs().stream()
                .filter(input -> !input.sender().has(Node.Trait.UNSTABLE_IDS))
                .toList();
        if (!inputs.isEmpty()) {
            Node node = new Node(name, Node.Style.SINK, dice.pick(1, 2, 3), 0, EnumSet.of(Node.Trait.OUTBOX), null);
            nodes.add(node);
            components.add(Component.sink(name, name, node.tasks()));
            inputs.forEach(input -> edges.add(Edge.internal(
                    input.sender().name(), STREAMS.get(input.stream()).name(), name, Grouping.INHERIT, name)));
        }
    }

    private List<Input> drawInputs() {
        List<Node> senders =
                nodes.stream().filter(each -> each.style() != Node.Style.SINK).toList();
        Set<Input> inputs = new LinkedHashSet<>();
        for (int count = dice.pick(1, 1, 2, 3); count > 0; count--) {
            Node sender = dice.chance(0.5) ? senders.get(senders.size() - 1) : dice.oneOf(senders);
            inputs.add(new Input(sender, sender.isSpout() || dice.chance(0.85) ? 0 : 1));
        }
        return List.copyOf(inputs);
    }

    private Node stateless(String name, Set<Node.Trait> traits) {
        Node.Style style = dice.pick(
                Node.Style.AUTO,
                Node.Style.AUTO,
                Node.Style.STAGE,
                Node.Style.MANUAL,
                Node.Style.JOIN,
                Node.Style.SINK);
        int batchSize = style == Node.Style.SINK ? 0 : dice.pick(0, 0, 0, 2, 7);
        add(traits, Node.Trait.JOINS, style == Node.Style.JOIN || (batchSize > 0 && dice.chance(0.6)));
        return new Node(name, style, dice.pick(1, 2, 2, 3), batchSize, traits, null);
    }

    /** Only a business key makes a step exact whose tuples change their ids. */
    private Node ledgered(String name, Set<Node.Trait> traits, boolean unstable) {
        Node.Trait kind = dice.pick(
                Node.Trait.IDEMPOTENT, Node.Trait.STATE, Node.Trait.TIMERS, Node.Trait.WINDOWS, Node.Trait.WINDOWS);
        traits.add(kind);
        add(traits, Node.Trait.STATE, kind != Node.Trait.IDEMPOTENT);
        add(traits, Node.Trait.BUSINESS_KEY, unstable || dice.chance(0.25));
        add(traits, Node.Trait.IDEMPOTENT, traits.contains(Node.Trait.BUSINESS_KEY) || dice.chance(0.2));
        long slide = dice.pick(1_000, 2_000);
        int overlap = kind == Node.Trait.WINDOWS ? dice.pick(1, 1, 3) : 1;
        Windows windows = kind == Node.Trait.WINDOWS
                ? new Windows(slide * overlap, slide, dice.pick(0, 1_500, 1_500), LATE)
                : null;
        Node.Style style = overlap == 1 && dice.chance(0.25) ? Node.Style.STAGE : Node.Style.AUTO;
        return new Node(name, style, dice.pick(1, 2, 2, 3), 0, traits, windows);
    }

    private void subscribe(Node node, Input input) {
        Node sender = input.sender();
        boolean stateful = node.has(Node.Trait.STATE);
        Grouping grouping;
        if (stateful) {
            grouping = dice.pick(Grouping.FIELDS, Grouping.GLOBAL, sender.mixes() ? Grouping.FIELDS : Grouping.INHERIT);
        } else {
            grouping = dice.chance(0.3) ? Grouping.INHERIT : dice.pick(Grouping.values());
        }
        if (grouping == Grouping.DIRECT && sender.style() == Node.Style.EMITTER) {
            grouping = Grouping.GLOBAL;
        }
        boolean byFields = grouping == Grouping.FIELDS || grouping == Grouping.PARTIAL_KEY;
        edges.add(new Edge(
                sender.name(),
                STREAMS.get(input.stream()).name(),
                node.name(),
                grouping,
                byFields ? List.of("group") : List.of(),
                false,
                Token.class,
                stateful,
                node.name(),
                null));
    }

    private static void add(Set<Node.Trait> traits, Node.Trait trait, boolean wanted) {
        if (wanted) {
            traits.add(trait);
        }
    }
}
