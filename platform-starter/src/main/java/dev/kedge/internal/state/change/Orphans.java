package dev.kedge.internal.state.change;

import dev.kedge.internal.graph.Component;
import dev.kedge.internal.state.Storage;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.Namespace.Kind;
import dev.kedge.internal.state.store.StateRow;
import dev.kedge.internal.state.store.Store;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds and drops what the store holds and the topology does not use. It needs no record of an earlier topology. */
final class Orphans {

    private static final int DROP_STEP = 1_000;

    private final Storage storage;
    private final Store store;
    private final List<WatchedBolt> bolts;
    private final String prefix;

    /**
     * What is unused under one stored name.
     *
     * @param kinds the kinds of rows that would be dropped, whether or not there are any
     * @param withMarks whether its marks would be dropped too
     * @param heir the bolt that has this name, and uses the data of its former one
     */
    record Orphan(
            String storedName,
            Set<Kind> kinds,
            boolean withMarks,
            @Nullable Component heir,
            Notice notice) {}

    Orphans(Storage storage, List<WatchedBolt> bolts) {
        this.storage = storage;
        this.store = storage.store();
        this.bolts = bolts;
        this.prefix = storage.application() + '/';
    }

    /** The stored names that any release has used. */
    List<String> names() {
        return store.bolts(prefix).stream()
                .map(name -> name.substring(prefix.length()))
                .filter(name -> !name.isEmpty() && !name.startsWith(Component.INTERNAL_PREFIX))
                .map(RowNames::storedNameOf)
                .distinct()
                .toList();
    }

    Optional<Orphan> under(String name) {
        WatchedBolt user = bolts.stream()
                .filter(bolt -> bolt.component().storedName().equals(name))
                .findFirst()
                .orElse(null);
        Set<Kind> unused = unusedBy(user);
        List<String> held = held(name, unused, user == null);
        if (held.isEmpty()) {
            return Optional.empty();
        }
        String id = Notice.idOf(name, "orphan " + unused);
        String what = String.join(" and ", held);
        Component heir = storage.topology()
                .find(name)
                .filter(each -> each.isRenamed() && !each.isSpout())
                .orElse(null);
        String text = heir == null
                ? ("The store holds orphaned state: %s of '%s', %s To delete it, set kedge.state.changes.drop=%4$s, or to"
                                + " keep it without this warning, kedge.state.changes.accept=%4$s.")
                        .formatted(what, storage.topology().currentNameOf(name), meaning(name, user), id)
                : ("'%1$s' was formerly '%2$s', but the store holds %3$s under the name '%1$s', which it would no longer"
                                + " see. Remove formerly to go on with that data, or set kedge.state.changes.drop=%4$s to delete it"
                                + " and go on with what '%2$s' holds.")
                        .formatted(name, heir.storedName(), what, id);
        return Optional.of(new Orphan(name, unused, user == null, heir, new Notice(id, text)));
    }

    private static Set<Kind> unusedBy(@Nullable WatchedBolt bolt) {
        Set<Kind> unused = EnumSet.complementOf(EnumSet.of(Kind.PARKED));
        if (bolt != null) {
            unused.removeAll(bolt.state().kinds());
            if (bolt.closes()) {
                unused.removeAll(Set.of(bolt.shape().hasPanes() ? Kind.PANE : Kind.EXPIRED, Kind.DEAD, Kind.SENT));
            }
        }
        return unused;
    }

    private List<String> held(String name, Set<Kind> kinds, boolean withMarks) {
        List<String> held = kinds.stream()
                .filter(kind -> kind != Kind.SENT && store.hasRows(namespace(name, kind)))
                .map(kind -> describe(namespace(name, kind)))
                .collect(Collectors.toCollection(ArrayList::new));
        if (held.isEmpty() && withMarks && store.hasMarks(rowsOf(name))) {
            held.add("the marks of applied tuples and business keys");
        }
        return held;
    }

    private String describe(Namespace rows) {
        return switch (rows.kind()) {
            case VALUE -> store.earliestDue(rows) == StateRow.NEVER ? "values" : "values with pending timers";
            case PANE -> "panes of windows that were not sent";
            case EXPIRED -> "timers that are due";
            case MAP -> "maps";
            case SESSIONS -> "sessions that were not sent";
            case SLICES -> "slices of windows that were not sent";
            case JOIN -> "tuples that wait for partners";
            default -> "dead-lettered panes or timers";
        };
    }

    private String meaning(String name, @Nullable WatchedBolt user) {
        String unused = " Nothing reads it, and no timer or window in it will fire.";
        if (user == null
                && storage.topology()
                        .find(storage.topology().currentNameOf(name))
                        .isEmpty()) {
            return "which is no longer a bolt." + unused + " If the bolt was renamed, give it formerly = \"" + name
                    + "\".";
        }
        if (user == null || user.state().kinds().isEmpty()) {
            return "which no longer has State." + unused;
        }
        Predicate<Kind> left = kind -> !user.state().kinds().contains(kind) && store.hasRows(namespace(name, kind));
        BoltShape shape = user.shape();
        if (shape.window() != null && left.test(Kind.SLICES)) {
            return "which no longer has a @Merge method and a slide." + unused
                    + " Its first windows lack what the slices hold.";
        }
        if (shape.window() != null && left.test(Kind.VALUE)) {
            return "which has gained windows." + unused + " Its first windows lack what that state holds.";
        }
        if (shape.hasPanes()) {
            return "which now has " + shape.timing() + "." + unused + " Its first results lack what that state holds.";
        }
        if (Stream.of(Kind.PANE, Kind.SESSIONS, Kind.SLICES, Kind.JOIN).anyMatch(left)) {
            return (left.test(Kind.JOIN) ? "which is no longer a join." : "which no longer has windows.") + unused
                    + " Its values start from nothing.";
        }
        String lost = left.test(Kind.MAP) ? "a StateMap" : left.test(Kind.VALUE) ? "State" : "a method to take them";
        return "which no longer has " + lost + "." + unused;
    }

    /** Deletes a bounded part of it. */
    void drop(Orphan orphan) {
        int deleted = 0;
        for (Kind kind : orphan.kinds()) {
            deleted += store.deleteDue(namespace(orphan.storedName(), kind), StateRow.NEVER, DROP_STEP);
        }
        if (deleted < DROP_STEP && orphan.withMarks()) {
            store.dropMarks(rowsOf(orphan.storedName()), DROP_STEP);
        }
    }

    private Namespace namespace(String storedName, Kind kind) {
        return new Namespace(rowsOf(storedName), kind);
    }

    /** Rows of earlier generations are a reset's to delete. */
    private String rowsOf(String storedName) {
        return prefix + RowNames.inForce(storage, storedName);
    }
}
