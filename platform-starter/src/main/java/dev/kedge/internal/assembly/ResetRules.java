package dev.kedge.internal.assembly;

import dev.kedge.internal.binding.Declaration;
import dev.kedge.internal.binding.Declarations;
import dev.kedge.internal.binding.Publication;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Problems;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.spi.GroupOffsets;
import dev.kedge.internal.spi.Resets;
import dev.kedge.internal.spi.Rewinds;
import dev.kedge.internal.state.Branch;
import dev.kedge.internal.state.Generations;
import dev.kedge.internal.state.IntervalJoin;
import dev.kedge.internal.window.StatefulBolt;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.Predicate;

/** Works out what a reset would touch, and refuses one that could not give the bolts all their tuples again. */
final class ResetRules {
    private final Declarations declarations;
    private final Topology topology;
    private final List<StatefulBolt> stateful;
    private final Branch branch;
    private final BiPredicate<String, String> shareGroup;
    private final List<String> refusals = new ArrayList<>();

    /** @param shareGroup whether two Kafka spouts are in one group of one cluster */
    ResetRules(
            Declarations declarations,
            List<StatefulBolt> stateful,
            List<String> bolts,
            BiPredicate<String, String> shareGroup) {
        List<String> known = stateful.stream().map(StatefulBolt::name).toList();
        if (bolts.isEmpty()) {
            throw new IllegalArgumentException("Name the bolts to reset, among " + known);
        }
        for (String bolt : bolts) {
            if (!known.contains(bolt)) {
                throw new IllegalArgumentException("There is no bolt '%s' with State or @Idempotent.%s"
                        .formatted(bolt, Problems.suggest(bolt, known)));
            }
        }
        this.declarations = declarations;
        this.topology = declarations.topology();
        this.stateful = stateful;
        this.shareGroup = shareGroup;
        this.branch =
                new Branch(topology, bolts.stream().map(topology::storedNameOf).toList());
    }

    /** Upstream first. */
    List<String> storedNames() {
        return branch.components(branch::isNamed).stream()
                .map(Component::storedName)
                .toList();
    }

    Resets.Preview preview(Instant since, long now, Generations generations, Rewinds rewinds) {
        checkGraph();
        Map<String, List<Rewinds.Range>> ranges = new HashMap<>();
        try {
            if (refusals.isEmpty()) {
                branch.spouts().forEach(spout -> ranges.put(spout.name(), rewinds.plan(spout.name(), since)));
                for (StatefulBolt bolt : stateful(branch::onlyRepeats)) {
                    long kept = Math.max(
                            now - bolt.shortestRetention(),
                            generations.of(bolt.component().storedName()).since());
                    checkStoredEmits(bolt, since, Instant.ofEpochMilli(kept), ranges, rewinds);
                }
            }
        } catch (GroupOffsets.Refused e) {
            refusals.add(String.valueOf(e.getMessage()));
        }
        if (!refusals.isEmpty()) {
            throw new IllegalStateException("%s cannot be reset, because %s."
                    .formatted(names(branch::isNamed), String.join("; and ", refusals)));
        }
        List<String> repeating = stateful(branch::onlyRepeats).stream()
                .filter(bolt -> bolt.inputs().keySet().containsAll(topology.inputsOf(bolt.name())))
                .map(StatefulBolt::name)
                .toList();
        return new Resets.Preview(
                names(branch::isNamed),
                branch.spouts().stream().map(Component::name).toList(),
                ranges.values().stream()
                        .flatMap(List::stream)
                        .mapToLong(Rewinds.Range::size)
                        .sum(),
                names(name -> topology.component(name).kind() == Component.Kind.BOLT
                        && (branch.leadsTo(name) || branch.follows(name))
                        && !repeating.contains(name)),
                repeating,
                declarations.publications().stream()
                        .filter(publication -> branch.follows(publication.edge().source()))
                        .map(Publication::topic)
                        .distinct()
                        .toList());
    }

    private void checkGraph() {
        for (Component spout : branch.spouts()) {
            if (declarations.get(spout.name()).kafka() != null) {
                checkGroup(spout);
            } else {
                refusals.add(
                        "the Source '%s' feeds them, and its messages cannot be read again".formatted(spout.name()));
            }
        }
        for (StatefulBolt bolt : stateful(name -> !branch.isNamed(name))) {
            String name = bolt.name();
            if (branch.follows(name) && bolt.inputs().keySet().stream().anyMatch(Edge::stateful)) {
                refusals.add(
                        "'%s' has State below them, and would count their results twice. Name it too".formatted(name));
            } else if (branch.leadsTo(name) && bolt.closer() != null) {
                refusals.add("the %s of '%s' feed them, and would not come again. Name it too"
                        .formatted(bolt.time() instanceof IntervalJoin ? "joined tuples" : "windows or timers", name));
            } else if (branch.leadsTo(name)
                    && branch.follows(name)
                    && bolt.inputs().values().stream()
                            .anyMatch(rules -> !rules.businessKey().isEmpty())) {
                refusals.add("'%s' is between them, and would skip the new results by their business keys. Name it too"
                        .formatted(name));
            }
        }
    }

    /** A group can be rewound only while it has no members. */
    private void checkGroup(Component spout) {
        for (Declaration other : declarations.components()) {
            if (other.kafka() != null && !branch.leadsTo(other.name()) && shareGroup.test(spout.name(), other.name())) {
                refusals.add("'%s' shares its group with '%s', which would not stop. Give one a group of its own"
                        .formatted(spout.name(), other.name()));
            }
        }
    }

    private void checkStoredEmits(
            StatefulBolt bolt, Instant since, Instant kept, Map<String, List<Rewinds.Range>> ranges, Rewinds rewinds) {
        for (Component spout : topology.spoutsAbove(bolt.name())) {
            List<Rewinds.Range> wanted = ranges.getOrDefault(spout.name(), List.of());
            if (since.isBefore(kept) && !wanted.isEmpty() && startsEarlier(wanted, rewinds.plan(spout.name(), kept))) {
                refusals.add(
                        "'%s' is on the way, and keeps what it emitted only for records since %s. Name it too, or a later time"
                                .formatted(bolt.name(), kept));
                return;
            }
        }
    }

    private static boolean startsEarlier(List<Rewinds.Range> some, List<Rewinds.Range> others) {
        return some.stream()
                .anyMatch(one -> others.stream()
                        .anyMatch(other -> one.topic().equals(other.topic())
                                && one.partition() == other.partition()
                                && one.from() < Math.min(other.from(), one.until())));
    }

    private List<StatefulBolt> stateful(Predicate<String> test) {
        return stateful.stream().filter(bolt -> test.test(bolt.name())).toList();
    }

    private List<String> names(Predicate<String> test) {
        return branch.components(test).stream().map(Component::name).toList();
    }
}
