package dev.kedge.internal.state;

import dev.kedge.Origin;
import java.util.Map;

/**
 * Permission to call handlers again for one record, as it is stored.
 *
 * @param bolts by stored name, when it was given. Only a mark that is no newer is replaced
 */
record Rerun(int version, Map<String, Long> bolts) {
    static final int VERSION = 1;

    static VersionedRow<Rerun> rowOf(Storage storage, Origin record) {
        String subject = record.topic() + ':' + record.partition() + ':' + record.offset();
        return new VersionedRow<>(storage, "__rerun", subject, Rerun.class, VERSION);
    }
}
