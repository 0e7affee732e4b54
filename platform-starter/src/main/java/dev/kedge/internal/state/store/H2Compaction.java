package dev.kedge.internal.state.store;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcOperations;
import org.springframework.util.ClassUtils;

/**
 * Compacts an embedded H2 file. H2 leaves that to the thread that delays writes, so with no write delay a single live page
 * keeps its whole chunk for ever. No statement compacts an open database, and H2 is no dependency, hence the reflection.
 */
final class H2Compaction {

    private static final Logger LOG = LoggerFactory.getLogger(H2Compaction.class);
    private static final AtomicBoolean WARNED = new AtomicBoolean();

    private static final int TRANSACTIONS_BETWEEN = 50;
    private static final int TARGET_FILL_PERCENT = 80;
    private static final int MOST_BYTES = 4 * 1024 * 1024;

    private H2Compaction() {}

    /** Called for each transaction, so that compaction keeps pace with writing. */
    static void nowAndThen(JdbcOperations jdbc) {
        if (ThreadLocalRandom.current().nextInt(TRANSACTIONS_BETWEEN) == 0) {
            jdbc.execute((ConnectionCallback<Boolean>) H2Compaction::compact);
        }
    }

    private static boolean compact(Connection connection) {
        try {
            Object part = connection.unwrap(ClassUtils.forName("org.h2.jdbc.JdbcConnection", null));
            for (String getter : List.of("getSession", "getDatabase", "getStore", "getMvStore")) {
                part = part.getClass().getMethod(getter).invoke(part);
            }
            return (Boolean) part.getClass()
                    .getMethod("compact", int.class, int.class)
                    .invoke(part, TARGET_FILL_PERCENT, MOST_BYTES);
        } catch (ReflectiveOperationException | SQLException e) {
            if (!WARNED.getAndSet(true)) {
                LOG.warn(
                        "Kedge cannot compact this H2 database, so its file grows until it is closed: {}",
                        e.toString());
            }
            return false;
        }
    }
}
