package dev.kedge.internal.state.change;

import dev.kedge.internal.graph.Component;
import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.spi.TroubleLog;
import dev.kedge.internal.state.Storage;
import dev.kedge.internal.state.change.Orphans.Orphan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One run's comparison of the topology with the store. It is made at the start and then again and again, so that a
 * warning ends with its cause. While nothing has changed, a repeat reads one row.
 */
public final class ChangeCheck implements Scheduler.Job {

    private static final Logger LOG = LoggerFactory.getLogger(ChangeCheck.class);
    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);
    private static final long UNSETTLED_PERIOD = 5 * SECOND;
    private static final long SETTLED_PERIOD = 15 * SECOND;

    private final Scheduler clock;
    private final TopologyRow row;
    private final Orphans orphans;
    private final List<BoltCheck> bolts;
    private final Decisions decisions;
    private final TroubleLog troubles;

    /** Listed once: a name that comes later is a newer release's bolt, and no orphan. */
    private @Nullable List<String> names;

    private Set<String> raised = Set.of();
    private final Set<String> dropping = new HashSet<>();
    private boolean settled;
    private long nextCheck;
    private long writers;
    private volatile List<String> conflicts = List.of();

    /**
     * The operator's word, as the ids that warnings give.
     *
     * @param accepted the changes that need no warning
     * @param dropped the orphaned state that is to be deleted
     */
    public record Decisions(Set<String> accepted, Set<String> dropped) {}

    public ChangeCheck(Storage storage, List<WatchedBolt> bolts, Decisions decisions, TroubleLog troubles) {
        this.clock = storage.scheduler();
        this.row = new TopologyRow(storage);
        this.orphans = new Orphans(storage, bolts);
        this.bolts = bolts.stream()
                .map(bolt -> new BoltCheck(bolt, storage, decisions.accepted()))
                .toList();
        this.decisions = decisions;
        this.troubles = troubles;
    }

    /** A problem for each renamed bolt whose new name holds data. Any thread may ask. */
    public List<String> conflicts() {
        return conflicts;
    }

    @Override
    public long runOnce() {
        // A shape's first write is noted at once, since a kill would hide it.
        long writing = bolts.stream().filter(BoltCheck::hasWritten).count();
        if (clock.nanoTime() >= nextCheck || writing > writers) {
            boolean progressed = check();
            writers = writing;
            nextCheck = clock.nanoTime() + (progressed ? 0 : settled ? SETTLED_PERIOD : UNSETTLED_PERIOD);
        }
        return Math.max(0, Math.min(nextCheck - clock.nanoTime(), settled ? SETTLED_PERIOD : SECOND));
    }

    @Override
    public void finish() {
        if (names != null && conflicts.isEmpty()) {
            compareShapes(new HashMap<>());
        }
    }

    /** Says whether it dropped something. */
    private boolean check() {
        Map<String, String> notices = new HashMap<>();
        List<Orphan> found = settled ? List.of() : findOrphans();
        List<String> refused = new ArrayList<>();
        List<Orphan> doomed = new ArrayList<>();
        for (Orphan orphan : found) {
            Notice notice = orphan.notice();
            Component heir = orphan.heir();
            if (decisions.dropped().contains(notice.id())) {
                doomed.add(orphan);
            } else if (heir != null || !decisions.accepted().contains(notice.id())) {
                notices.put(notice.id(), notice.text());
                if (heir != null) {
                    refused.add(heir.where() + ": " + notice.text());
                }
            }
        }
        conflicts = List.copyOf(refused);
        // A release that is refused has not run, so the store should not remember it.
        boolean alone = refused.isEmpty() && compareShapes(notices);
        publish(notices);
        drop(doomed);
        settled = alone && notices.isEmpty() && doomed.isEmpty();
        return !doomed.isEmpty();
    }

    private List<Orphan> findOrphans() {
        if (names == null) {
            names = orphans.names();
        }
        return names.stream().flatMap(name -> orphans.under(name).stream()).toList();
    }

    /** Says whether each bolt has only one shape. */
    private boolean compareShapes(Map<String, String> notices) {
        NavigableMap<String, BoltHistory> before = row.read().orElse(null);
        if (before == null) {
            notices.put(
                    "version",
                    "A later release of Kedge has written the store's record of the topology, so this one cannot"
                            + " tell whether keys, windows or streams have changed.");
            return true;
        }
        NavigableMap<String, BoltHistory> after = new TreeMap<>(before);
        Map<String, String> found = new HashMap<>();
        boolean alone = true;
        for (BoltCheck bolt : bolts) {
            BoltCheck.Result result = bolt.check(before.getOrDefault(bolt.rowName(), BoltHistory.NONE));
            after.put(bolt.rowName(), result.history());
            bolt.earlierRowNames().forEach(after::remove);
            result.notices().forEach(notice -> found.put(notice.id(), notice.text()));
            alone &= result.history().uses().size() == 1;
        }
        if (!after.equals(before) && !row.replace(after)) {
            return compareShapes(notices);
        }
        notices.putAll(found);
        bolts.forEach(BoltCheck::stored);
        return alone;
    }

    private void publish(Map<String, String> notices) {
        raised.stream().filter(id -> !notices.containsKey(id)).forEach(troubles::clear);
        notices.forEach(troubles::raise);
        raised = notices.keySet();
    }

    private void drop(List<Orphan> doomed) {
        for (String name : List.copyOf(dropping)) {
            if (doomed.stream().noneMatch(orphan -> orphan.storedName().equals(name))) {
                dropping.remove(name);
                LOG.warn("The orphaned state of '{}' has been deleted", name);
            }
        }
        for (Orphan orphan : doomed) {
            if (dropping.add(orphan.storedName())) {
                LOG.warn("Deleting the orphaned state of '{}', as kedge.state.changes.drop asks", orphan.storedName());
            }
            orphans.drop(orphan);
        }
    }
}
