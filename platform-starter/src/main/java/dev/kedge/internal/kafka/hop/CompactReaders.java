package dev.kedge.internal.kafka.hop;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Whether every replica that reads one hop can open a {@link CompactParcel}. One that cannot would wait at the first, for
 * as long as a rolling upgrade takes. Those that can say so in their client ids.
 */
final class CompactReaders {

    private static final Logger LOG = LoggerFactory.getLogger(CompactReaders.class);

    /** Comes after the application's part of the client id, and before Kedge's. */
    static final String MARK = "-hop2";

    /** An older replica is not in the group while it restarts, so its absence must last. */
    static final int CHECKS = 60;

    private final String topic;
    private volatile boolean all;

    /** For the thread that checks. */
    private int checksWithoutOlder;

    private boolean sawOlder;

    CompactReaders(String topic) {
        this.topic = topic;
    }

    boolean areAll() {
        return all;
    }

    /** One thread at a time. */
    void check(Members readers) {
        boolean older =
                !readers.all().stream().allMatch(member -> member.clientId().contains(MARK + "-kedge-"));
        if (older && !sawOlder) {
            LOG.info(
                    "An earlier release reads '{}'. Until it has gone, tuples are written in its larger format", topic);
        }
        sawOlder = older;
        checksWithoutOlder = older ? 0 : Math.min(CHECKS, readers.exists() ? checksWithoutOlder + 1 : CHECKS);
        all = checksWithoutOlder == CHECKS;
    }
}
