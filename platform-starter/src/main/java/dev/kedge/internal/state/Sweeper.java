package dev.kedge.internal.state;

import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.StateRow;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sweeps the maps of one bolt's quiet keys, as {@link BufferScheme} describes. Confined to one thread at a time. */
public final class Sweeper {

    private static final int MOST_KEYS = 500;

    private final BufferScheme scheme;
    private final Storage storage;
    private final Namespace maps;

    /** Halved when a tuple of one of the keys has come between the read and the write. */
    private int keys = MOST_KEYS;

    private Sweeper(BufferScheme scheme) {
        this.scheme = scheme;
        this.storage = scheme.bolt.storage();
        this.maps = new Namespace(scheme.bolt.storedName(), scheme.timeRules().kind());
    }

    /** Null if the bolt has nothing to sweep. */
    public static @Nullable Sweeper of(Storage storage, String bolt, @Nullable TimeRules rules) {
        BufferScheme scheme = rules == null ? null : BufferScheme.of(new BoltRows(storage, bolt), rules);
        return scheme == null ? null : new Sweeper(scheme);
    }

    /** Takes one bounded step, and says whether there may be more to do. */
    public boolean step(long watermark) {
        List<StateRow> due = storage.store().due(maps, watermark, null, keys);
        if (due.isEmpty()) {
            return false;
        }
        RoundMaps round = new RoundMaps(storage.store());
        NetWrites writes = new NetWrites();
        for (int i = 0; i < due.size() && round.maySweep(); i++) {
            RowRef ref =
                    scheme.bolt.stored(due.get(i).id(), maps.kind(), due.get(i).key());
            ref.begin(due.get(i));
            RowMap map = new RowMap(scheme.bolt.name(), ref, round);
            scheme.sweep(map, watermark);
            writes.add(map.end(StateRow.NEVER));
        }
        boolean written = storage.store().write(writes.toChanges(storage, maps, List.of()));
        boolean more = !written || due.size() == keys || !round.maySweep();
        keys = written ? Math.min(MOST_KEYS, 2 * keys) : Math.max(1, keys / 2);
        return more;
    }

    /** Panes that end by this time are whole. One from before the bolt had a {@code @Merge} waits for its slices. */
    public long sweptUpTo(long watermark) {
        return maps.kind() == Namespace.Kind.SLICES
                ? Math.min(watermark, storage.store().earliestDue(maps) - 1)
                : watermark;
    }
}
