package dev.kedge.internal.simulation;

import dev.kedge.Grouping;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Stream;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.state.IntervalJoin;
import dev.kedge.internal.state.Sessions;
import dev.kedge.internal.state.TimeRules;
import dev.kedge.internal.state.TimeScale;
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

    /** For the second input of a join. */
    static final String OTHER_LATE = "late-1";

    static final String REPORTS = "reports";

    /** The streams that go to the checkers' own sink, which is outside the account. */
    static final List<String> WATCHED = List.of(LATE, OTHER_LATE, REPORTS);

    private static final List<Stream> STREAMS = List.of(
            Stream.of(Stream.DEFAULT, Token.class),
            Stream.of("side", Token.class),
            Stream.of(LATE, Token.class),
            Stream.of(OTHER_LATE, Token.class),
            Stream.of(REPORTS, Token.class));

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
        add(traits, Node.Trait.UNIQUE, name.equals("s1") && node.style() == Node.Style.EMITTER && dice.chance(0.6));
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
        List<Input> joined = dice.chance(statefulness / 4) ? drawSides() : List.of();
        List<Input> inputs = joined.isEmpty() ? drawInputs() : joined;
        boolean unstable = inputs.stream().anyMatch(input -> input.sender().has(Node.Trait.UNSTABLE_IDS));
        Set<Node.Trait> traits = EnumSet.noneOf(Node.Trait.class);
        add(
                traits,
                Node.Trait.MIXED_INPUTS,
                inputs.stream().anyMatch(input -> input.sender().mixes()));
        add(
                traits,
                Node.Trait.MOVABLE_INPUTS,
                inputs.stream()
                        .map(Input::sender)
                        .anyMatch(sender -> sender.has(Node.Trait.TIMERS)
                                || sender.has(Node.Trait.INTERVAL_JOIN)
                                || sender.has(Node.Trait.MOVABLE_INPUTS)));
        Node node;
        if (joined.isEmpty()) {
            node = dice.chance(statefulness) ? ledgered(name, traits, unstable) : stateless(name, traits);
        } else {
            node = intervalJoin(name, traits, joined);
        }
        add(traits, Node.Trait.TICKS, node.style() != Node.Style.SINK && dice.chance(0.07));
        add(
                traits,
                Node.Trait.UNSTABLE_IDS,
                node.has(Node.Trait.JOINS)
                        || node.has(Node.Trait.TICKS)
                        || (unstable && !node.has(Node.Trait.BUSINESS_KEY)));
        nodes.add(node);
        // Joins of joins under one key would have too many pairs.
        boolean global = !node.has(Node.Trait.MOVABLE_INPUTS)
                && joined.stream().noneMatch(input -> input.sender().has(Node.Trait.UNIQUE))
                && dice.chance(0.2);
        Grouping ofJoin = global ? Grouping.GLOBAL : Grouping.FIELDS;
        inputs.forEach(input -> subscribe(node, input, joined.isEmpty() ? groupingOf(node, input.sender()) : ofJoin));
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
        if (node.time() != null || node.has(Node.Trait.REARMS)) {
            components.add(Component.sink(name + '-' + LATE, name, 1));
            WATCHED.forEach(
                    stream -> edges.add(Edge.internal(name, stream, name + '-' + LATE, Grouping.SHUFFLE, name)));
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

    /** Two streams whose tuples keep their ids and times, or none. A join has no business key. */
    private List<Input> drawSides() {
        List<Input> sides = new ArrayList<>();
        for (Node sender : nodes) {
            if (sender.style() != Node.Style.SINK && !sender.mixes() && !sender.has(Node.Trait.UNSTABLE_IDS)) {
                sides.add(new Input(sender, 0));
            }
        }
        return sides.size() < 2 ? List.of() : List.of(sides.remove(dice.below(sides.size())), dice.oneOf(sides));
    }

    private Node intervalJoin(String name, Set<Node.Trait> traits, List<Input> inputs) {
        traits.add(Node.Trait.INTERVAL_JOIN);
        add(traits, Node.Trait.BULKY, dice.chance(0.3));
        List<IntervalJoin.Side> sides = new ArrayList<>();
        for (Input input : inputs) {
            sides.add(new IntervalJoin.Side(
                    input.sender().name(),
                    STREAMS.get(input.stream()),
                    dice.chance(0.5),
                    input.sender().has(Node.Trait.UNIQUE),
                    WATCHED.get(sides.size())));
        }
        IntervalJoin join =
                new IntervalJoin(dice.pick(0L, 500L, 1_000L, Node.WITHIN_MILLIS), dice.pick(0, 1_500, 1_500), sides);
        return new Node(name, Node.Style.AUTO, dice.pick(1, 2, 2, 3), 0, traits, join);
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
                Node.Trait.IDEMPOTENT,
                Node.Trait.STATE,
                Node.Trait.MAP,
                Node.Trait.TIMERS,
                Node.Trait.TIMERS,
                Node.Trait.WINDOWS,
                Node.Trait.WINDOWS,
                Node.Trait.WINDOWS,
                Node.Trait.SESSIONS);
        traits.add(kind);
        add(traits, Node.Trait.STATE, kind != Node.Trait.IDEMPOTENT);
        add(traits, Node.Trait.BUSINESS_KEY, unstable || dice.chance(0.25));
        add(traits, Node.Trait.IDEMPOTENT, traits.contains(Node.Trait.BUSINESS_KEY) || dice.chance(0.2));
        add(traits, Node.Trait.MAP_ONLY, kind == Node.Trait.MAP && dice.chance(0.5));
        add(traits, Node.Trait.REARMS, kind == Node.Trait.TIMERS && dice.chance(0.6));
        add(traits, Node.Trait.MAP, kind == Node.Trait.TIMERS && dice.chance(0.3));
        long lateness = dice.pick(0, 1_500, 1_500);
        TimeRules time = switch (kind) {
            case WINDOWS -> windows(lateness);
            case SESSIONS -> new Sessions(dice.pick(300, 500, 1_000, 3_000), lateness, LATE);
            default -> null;
        };
        boolean buffers = time != null && time.kind().isMap();
        add(traits, Node.Trait.BULKY, (buffers || traits.contains(Node.Trait.MAP)) && dice.chance(0.3));
        add(traits, Node.Trait.HUGE, buffers && dice.chance(0.005));
        boolean oneCall = !(time instanceof Windows windows) || windows.sliced() || windows.size() == windows.slide();
        Node.Style style = oneCall && dice.chance(0.25) ? Node.Style.STAGE : Node.Style.AUTO;
        return new Node(name, style, dice.pick(1, 2, 2, 3), 0, traits, time);
    }

    private Windows windows(long lateness) {
        boolean uneven = dice.chance(0.25);
        long slide = dice.pick(1, 2) * (uneven ? 1L : 1_000L);
        long size = dice.pick(slide, slide, 3 * slide, 5 * slide / 2);
        return new Windows(
                size,
                slide,
                lateness,
                LATE,
                uneven ? new UnevenTicks() : TimeScale.MILLIS,
                size > slide && dice.chance(0.7));
    }

    private Grouping groupingOf(Node node, Node sender) {
        Grouping grouping;
        if (node.isKeyed()) {
            grouping = dice.pick(Grouping.FIELDS, Grouping.GLOBAL, sender.mixes() ? Grouping.FIELDS : Grouping.INHERIT);
        } else {
            grouping = dice.chance(0.3) ? Grouping.INHERIT : dice.pick(Grouping.values());
        }
        return grouping == Grouping.DIRECT && sender.style() == Node.Style.EMITTER ? Grouping.GLOBAL : grouping;
    }

    private void subscribe(Node node, Input input, Grouping grouping) {
        boolean byFields = grouping == Grouping.FIELDS || grouping == Grouping.PARTIAL_KEY;
        edges.add(new Edge(
                input.sender().name(),
                STREAMS.get(input.stream()).name(),
                node.name(),
                grouping,
                byFields ? List.of("group") : List.of(),
                false,
                Token.class,
                node.isKeyed(),
                node.name(),
                null));
    }

    private static void add(Set<Node.Trait> traits, Node.Trait trait, boolean wanted) {
        if (wanted) {
            traits.add(trait);
        }
    }
}
