package dev.kedge.internal.state;

import dev.kedge.Origin;
import java.util.List;
import java.util.Map;

/**
 * Permission to call handlers again for one record, as it is stored.
 *
 * @param bolts by stored name, when it was given. Only a mark that is no newer is replaced
 */
record Rerun(int version, Map<String, Long> bolts) {
    static final int VERSION = 1;

    /** It names the spout, since another may read a topic of the same name on another cluster. */
    static VersionedRow<Rerun> rowOf(Storage storage, Origin record) {
        return rowOf(storage, storage.topology().storedNameOf(record.spout()) + '/', record);
    }

    /** Its own, and the one that names no spout, which is no longer written. */
    static List<VersionedRow<Rerun>> rowsOf(Storage storage, Origin record) {
        return List.of(rowOf(storage, record), rowOf(storage, "", record));
    }

    private static VersionedRow<Rerun> rowOf(Storage storage, String prefix, Origin record) {
        String subject = prefix + record.topic() + ':' + record.partition() + ':' + record.offset();
        return new VersionedRow<>(storage, "__rerun", subject, Rerun.class, VERSION);
    }
}
