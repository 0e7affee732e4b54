package dev.kedge.internal.state.change;

import dev.kedge.internal.graph.Stream;
import dev.kedge.internal.state.change.BoltHistory.Remains;
import dev.kedge.internal.state.change.BoltShape.Input;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** Puts into words what it means now that a bolt has run in another shape. */
final class ShapeChange {

    private static final String BY_ID = "its id";

    private final WatchedBolt bolt;
    private final BoltShape now;
    private final BoltShape then;
    private final Remains left;
    private final Present present;
    private final List<Notice> notices = new ArrayList<>();

    /**
     * The bolt as it stands.
     *
     * @param time the time of day
     * @param startedAt the time of day when this replica first looked
     * @param hasValues whether it has values, maps or panes
     * @param sampledAll whether every value has been searched for lost fields
     * @param lostFields those that were found to hold data
     */
    record Present(
            long time, long startedAt, long watermark, boolean hasValues, boolean sampledAll, Set<String> lostFields) {}

    private ShapeChange(WatchedBolt bolt, BoltShape then, Remains left, Present present) {
        this.bolt = bolt;
        this.now = bolt.shape();
        this.then = then;
        this.left = left;
        this.present = present;
    }

    /** Empty once nothing that the other shape left can make a difference. */
    static List<Notice> of(WatchedBolt bolt, BoltShape then, Remains left, Present present) {
        ShapeChange change = new ShapeChange(bolt, then, left, present);
        change.notices.addAll(new TimingChange(bolt, then, left, present).notices());
        if (left.values()
                && present.hasValues()
                && then.hasPanes() == bolt.shape().hasPanes()) {
            change.compareKeys();
            change.compareMapKeys();
            change.compareFields();
        }
        if (left.marks() && present.time() - left.at() < then.retention()) {
            change.compareBusinessKeys();
            change.compareStreams();
        }
        return change.notices;
    }

    private void compareKeys() {
        if (now.hasPanes() && present.watermark() >= left.counted()) {
            return;
        }
        forEachReplaced(
                Input::keys,
                (lost, gained) -> add(
                        "key " + lost + gained,
                        "The State of '%s' is keyed by %s, and has been keyed by %s. Unless the two give the same values, %s."
                                .formatted(
                                        bolt.name(),
                                        String.join(" or ", gained),
                                        String.join(" or ", lost),
                                        consequenceOfKeys())));
    }

    private String consequenceOfKeys() {
        if (!now.hasPanes()) {
            return "values that were stored under the other key are not found, so each key starts from nothing";
        }
        Instant counted = Instant.ofEpochMilli(left.counted());
        return now.join() == null
                ? "panes that were open under the other key stay apart, so results for windows that end by " + counted
                        + " are partial"
                : "tuples that were kept under the other key find no partner, so results up to " + counted
                        + " may be wrong";
    }

    private void compareMapKeys() {
        if (now.mapKey() != null && then.mapKey() != null && !now.mapKey().equals(then.mapKey())) {
            add(
                    "map key " + now.mapKey() + then.mapKey(),
                    ("The StateMap of '%s' has keys of %s, and has had keys of %s. Entries that were put under those are not"
                                    + " found by get or in a range, but entries() meets them, and fails if it cannot read one."
                                    + " Clear the maps, or reset the bolt.")
                            .formatted(bolt.name(), now.mapKey(), then.mapKey()));
        }
    }

    /** A field that was found to hold data has a warning of its own. */
    private void compareFields() {
        List<String> unproven = then.fields().stream()
                .filter(field -> StateFields.lacks(now.fields(), field)
                        && !present.lostFields().contains(field))
                .toList();
        if (!unproven.isEmpty() && !present.sampledAll()) {
            add(
                    "fields " + unproven,
                    ("The State of '%s' has lost the fields %s. They hold no data in the values that were looked at, but"
                                    + " there are more. If one was renamed, give the new field @JsonAlias with the old name,"
                                    + " or in Avro an alias, or in Protobuf the old number.")
                            .formatted(bolt.name(), unproven));
        }
    }

    private void compareBusinessKeys() {
        forEachReplaced(
                ShapeChange::identityOf,
                (lost, gained) -> add(
                        "identity " + lost + gained,
                        ("'%s' knows a tuple by %s, and has known it by %s. It has forgotten what it applied before, so a repeat"
                                        + " or a replay of that takes effect again.%s")
                                .formatted(
                                        bolt.name(),
                                        String.join(" or ", gained),
                                        String.join(" or ", lost),
                                        adviceOnNames())));
    }

    private static List<String> identityOf(Input input) {
        return List.of(
                input.handler() == null ? BY_ID : input.businessKey() + " under the name '" + input.handler() + "'");
    }

    private String adviceOnNames() {
        Set<String> own = namesOf(now);
        return namesOf(then).stream()
                .filter(name -> !own.isEmpty() && !own.contains(name))
                .findFirst()
                .map(name -> " If the method was renamed, set @Idempotent(name = \"" + name + "\").")
                .orElse("");
    }

    private static Set<String> namesOf(BoltShape shape) {
        return new TreeSet<>(shape.inputs().values().stream()
                .map(Input::handler)
                .filter(Objects::nonNull)
                .toList());
    }

    private void compareStreams() {
        Set<String> gone = without(
                then.streams(),
                bolt.component().streams().stream().map(Stream::name).toList());
        if (!gone.isEmpty()) {
            add(
                    "streams " + gone,
                    ("'%s' no longer has the streams %s. If a record that it applied before comes again, as a replayed"
                                    + " dead letter does, what it emitted there is not sent again, on any stream.")
                            .formatted(bolt.name(), gone));
        }
    }

    /**
     * Finds where one trait has given way to another. An input is compared with itself, and those that have gone with
     * those that have come, since a bolt may have been inserted. To gain or lose an input is no such change.
     */
    private void forEachReplaced(Function<Input, List<String>> trait, BiConsumer<Set<String>, Set<String>> action) {
        Set<String> lost = new TreeSet<>();
        Set<String> gained = new TreeSet<>();
        BiConsumer<List<String>, List<String>> compare = (before, after) -> {
            if (!after.containsAll(before) && !before.containsAll(after)) {
                lost.addAll(without(before, after));
                gained.addAll(without(after, before));
            }
        };
        then.inputs().forEach((name, before) -> {
            Input after = now.inputs().get(name);
            if (after != null) {
                compare.accept(trait.apply(before), trait.apply(after));
            }
        });
        compare.accept(ofUnpaired(then, now, trait), ofUnpaired(now, then, trait));
        if (!lost.isEmpty()) {
            action.accept(lost, gained);
        }
    }

    private static List<String> ofUnpaired(BoltShape shape, BoltShape other, Function<Input, List<String>> trait) {
        return shape.inputs().entrySet().stream()
                .filter(input -> !other.inputs().containsKey(input.getKey()))
                .map(Map.Entry::getValue)
                .flatMap(input -> trait.apply(input).stream())
                .toList();
    }

    private static Set<String> without(Collection<String> all, Collection<String> some) {
        Set<String> rest = new TreeSet<>(all);
        rest.removeIf(some::contains);
        return rest;
    }

    private void add(String facts, String meaning) {
        notices.add(Notice.of(bolt.component().storedName(), facts, meaning));
    }
}
