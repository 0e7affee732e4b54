package dev.kedge.internal.state;

import dev.kedge.Letter;
import dev.kedge.Origin;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.state.store.MarkId;
import dev.kedge.internal.state.store.Namespace;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Stores a {@link Rerun} for each letter of one replay, unless it would come too late for a step below. */
public final class RerunPermits implements Consumer<Letter> {
    private static final int PURGE_STEP = 10_000;

    private final Storage storage;
    private final Topology topology;
    private final List<String> bolts;
    private final Collection<String> below;
    private final long lifetime;

    /**
     * @param below the stateful bolts that get their emits, and are not run again themselves
     * @param lifetime milliseconds, beyond which none of the first marks lasts
     */
    public RerunPermits(Storage storage, List<String> bolts, Collection<String> below, long lifetime) {
        this.storage = storage;
        this.topology = storage.topology();
        this.bolts = bolts.stream().map(topology::storedNameOf).toList();
        this.below = below;
        this.lifetime = lifetime;
        storage.store().deleteDue(storage.namespace("", Namespace.Kind.PARKED), now(), PURGE_STEP);
    }

    @Override
    public void accept(Letter letter) {
        Origin record = letter.origin();
        String id = letter.recordId();
        if (record == null || record.topic() == null || id == null) {
            throw new IllegalStateException(
                    "The letter " + letter.id() + " names no Kafka record, so no bolt can be run again for it");
        }
        below.forEach(bolt -> requireUnapplied(letter, id, bolt));
        VersionedRow<Rerun> row = Rerun.rowOf(storage, record);
        VersionedRow.Read<Rerun> stored;
        Map<String, Long> permitted;
        do {
            stored = row.read();
            Rerun earlier = stored.value();
            permitted = new TreeMap<>(earlier == null ? Map.of() : earlier.bolts());
            for (String bolt : bolts) {
                permitted.merge(bolt, now(), (last, time) -> Math.max(last + 1, time));
            }
        } while (!row.replace(stored, new Rerun(Rerun.VERSION, permitted), now() + lifetime));
    }

    /** What this cannot find, such as a business key, is refused when the new tuple gets there. */
    private void requireUnapplied(Letter letter, String id, String bolt) {
        String rows = storage.nameOf(bolt);
        String record = id.split("/", 2)[0];
        PositionParser positions = new PositionParser();
        List<MarkId> asked = new ArrayList<>();
        Walk.into(topology.inputsOf(bolt), topology, name -> false)
                .limit(RecordedWalks.MOST_WALKS)
                .filter(walk -> walk.components().stream().anyMatch(bolts::contains))
                .map(walk -> record + new TupleRoute(List.of()).along(walk).text())
                .forEach(first -> asked.add(positions.markOf(rows, first)));
        MarkId.Position position = positions.parse(record);
        if (position != null) {
            asked.add(position.anyRoute());
        }
        boolean applied = storage.store().read(rows, asked, List.of()).marks().keySet().stream()
                .anyMatch(mark -> !(mark instanceof MarkId.Position found)
                        || bolts.stream().anyMatch(above -> found.route().contains('/' + above + ':')));
        if (applied) {
            throw new IllegalStateException(
                    ("The letter %s cannot be run again, because '%s' has applied what was first" + " emitted for it")
                            .formatted(letter.id(), bolt));
        }
    }

    private long now() {
        return storage.scheduler().currentTimeMillis();
    }
}
