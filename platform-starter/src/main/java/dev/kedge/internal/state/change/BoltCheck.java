package dev.kedge.internal.state.change;

import dev.kedge.internal.codec.json.LostFields;
import dev.kedge.internal.state.Storage;
import dev.kedge.internal.state.change.BoltHistory.Remains;
import dev.kedge.internal.state.change.BoltHistory.Use;
import dev.kedge.internal.state.change.BoltShape.Window;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.Namespace.Kind;
import dev.kedge.internal.state.store.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares one bolt with its history, and brings that up to date. No release is the old or the new one here, since two
 * may run side by side and either may be the one that stays. While the history has several shapes, each replica keeps
 * noting what its own has left, and warns of what the others have. Confined to one thread at a time.
 */
final class BoltCheck {

    /** A shape that was seen this lately may still be running. */
    private static final long RUNNING = Duration.ofMinutes(1).toMillis();

    private final WatchedBolt bolt;
    private final BoltShape own;
    private final Storage storage;
    private final Store store;
    private final String rows;

    private final Set<String> accepted;
    private final int generation;
    private boolean announced;
    private long startedAt;
    private @Nullable Boolean sampledAll;

    record Result(BoltHistory history, List<Notice> notices) {}

    /** The bolt's part of the store at one moment, with the kinds of rows that it has. */
    private record Held(long time, long watermark, Set<Kind> kinds, boolean marks, OpenPanes panes) {

        boolean hasValuesOf(BoltShape shape) {
            return kinds.contains(shape.kind()) || kinds.contains(shape.hasPanes() ? Kind.PANE : Kind.MAP);
        }
    }

    BoltCheck(WatchedBolt bolt, Storage storage, Set<String> accepted) {
        this.bolt = bolt;
        this.own = bolt.shape();
        this.storage = storage;
        this.store = storage.store();
        this.rows = storage.nameOf(bolt.name());

        this.accepted = accepted;
        this.generation =
                storage.generations().of(bolt.component().storedName()).number();
    }

    /** Its history has this name, and so begins anew with a reset. */
    String rowName() {
        return RowNames.of(bolt.component().storedName(), generation);
    }

    /** Those of the generations before. */
    List<String> earlierRowNames() {
        return IntStream.range(0, generation)
                .mapToObj(number -> RowNames.of(bolt.component().storedName(), number))
                .toList();
    }

    boolean hasWritten() {
        return bolt.hasWritten().getAsBoolean();
    }

    /** The history that a check gave is stored, so the other replicas know that this shape has started. */
    void stored() {
        announced = true;
    }

    Result check(BoltHistory history) {
        List<Use> alone = List.of(new Use(own, null));
        if (announced && history.uses().equals(alone)) {
            return new Result(new BoltHistory(alone, lostFields(history, true)), List.of());
        }
        Held held = look(history.uses());
        startedAt = announced ? startedAt : held.time();
        List<Use> uses = noted(history.uses(), held);
        if (sampledAll == null
                && (history.uses().isEmpty()
                        || uses.stream()
                                .anyMatch(use ->
                                        !own.fields().containsAll(use.shape().fields())))) {
            sampledAll = StateFields.sample(store, rows, bolt.state());
        }
        SortedSet<String> lost = lostFields(history, false);
        ShapeChange.Present present = new ShapeChange.Present(
                held.time(),
                startedAt,
                held.watermark(),
                held.hasValuesOf(own),
                !Boolean.FALSE.equals(sampledAll),
                lost);
        List<Notice> notices = new ArrayList<>();
        List<Use> kept = new ArrayList<>();
        for (Use use : uses) {
            Remains left = Objects.requireNonNull(use.left());
            List<Notice> open = ShapeChange.of(bolt, use.shape(), left, present).stream()
                    .filter(notice -> !accepted.contains(notice.id()))
                    .toList();
            notices.addAll(open);
            if (use.shape().equals(own) || !open.isEmpty() || held.time() - left.at() < RUNNING) {
                kept.add(use);
            }
        }
        return new Result(new BoltHistory(kept.size() == 1 ? alone : kept, lost), notices);
    }

    /** Rows are read in the order in which they move, and the watermark last, so that nothing slips between two reads. */
    private Held look(List<Use> known) {
        Set<Kind> kinds = Stream.concat(Stream.of(own), known.stream().map(Use::shape))
                .flatMap(shape -> Stream.of(shape.kind(), shape.hasPanes() ? Kind.PANE : Kind.MAP))
                .distinct()
                .sorted(Comparator.reverseOrder())
                .filter(kind -> store.hasRows(new Namespace(rows, kind)))
                .collect(Collectors.toSet());
        OpenPanes panes =
                own.hasPanes() ? OpenPanes.read(store, new Namespace(rows, Kind.PANE)) : new OpenPanes(Set.of());
        return new Held(
                storage.scheduler().currentTimeMillis(), store.watermark(rows), kinds, store.hasMarks(rows), panes);
    }

    /** The uses, with this replica's among them, and with what each has left. */
    private List<Use> noted(List<Use> known, Held held) {
        List<Use> uses = new ArrayList<>();
        for (Use use : known) {
            // The shape that started last may have been killed since it last noted what it left.
            boolean superseded = !announced && use.equals(known.get(known.size() - 1));
            boolean current =
                    use.shape().equals(own) || use.left() == null || superseded || hasUnrecordedPanes(use, held);
            uses.add(current ? renewed(use, held) : use);
        }
        Use mine =
                uses.stream().filter(use -> use.shape().equals(own)).findFirst().orElse(null);
        if (mine == null || !announced) {
            uses.remove(mine);
            uses.add(mine == null ? renewed(new Use(own, known.isEmpty() ? null : nothing(held)), held) : mine);
        }
        if (uses.stream().anyMatch(use -> use.shape().hasPanes() && use.shape().window() == null)) {
            return uses; // Their panes have any size.
        }
        // The first release recorded no shape, but its panes show the size of its windows.
        List<Window> windows = uses.stream()
                .map(use -> use.shape().window())
                .filter(Objects::nonNull)
                .toList();
        held.panes()
                .sizesApartFrom(windows)
                .forEach(size -> uses.add(0, renewed(new Use(own.with(new Window(size, 0, null)), null), held)));
        return uses;
    }

    /** Whether a replica of the first release may still be filling windows of this shape. */
    private boolean hasUnrecordedPanes(Use use, Held held) {
        Window window = use.shape().window();
        Remains left = use.left();
        return window != null
                && window.slide() == 0
                && left != null
                && window.size()
                        != Objects.requireNonNullElse(own.window(), window).size()
                && held.panes().lastEnd(window) > left.counted();
    }

    /** A shape that has applied no tuple has left nothing, so to try one and go back at once is no change. */
    private Use renewed(Use use, Held held) {
        Remains before = use.left();
        boolean wrote = before == null || before.isAny() || (use.shape().equals(own) && hasWritten());
        if (!wrote) {
            return new Use(use.shape(), nothing(held));
        }
        BoltShape shape = use.shape();
        return new Use(shape, new Remains(held.time(), held.hasValuesOf(shape), held.marks(), countedBy(shape, held)));
    }

    /** A map's row shows only its earliest time, so the time of day stands in for its latest. */
    private static long countedBy(BoltShape shape, Held held) {
        if (!shape.hasPanes()) {
            return Store.NO_WATERMARK;
        }
        Window window = shape.window();
        long counted = window == null
                ? held.watermark()
                : Math.max(held.watermark(), held.panes().lastEnd(window));
        boolean inMaps = shape.kind().isMap() && held.kinds().contains(shape.kind());
        return inMaps ? Math.max(counted, shape.closedBy(held.time())) : counted;
    }

    private static Remains nothing(Held held) {
        return new Remains(held.time(), false, false, Store.NO_WATERMARK);
    }

    /**
     * Shares what the replicas have found, since the data is gone once a value has been written again.
     *
     * @param alone whether no other shape runs, which might lack a field that this one has
     */
    private SortedSet<String> lostFields(BoltHistory history, boolean alone) {
        SortedSet<String> lost = new TreeSet<>(history.lostFields());
        LostFields found = bolt.state().lostFields();
        lost.stream().filter(field -> StateFields.lacks(own.fields(), field)).forEach(found::add);
        lost.addAll(found.all());
        if (alone) {
            lost.removeIf(field -> !StateFields.lacks(own.fields(), field));
        }
        return lost;
    }
}
