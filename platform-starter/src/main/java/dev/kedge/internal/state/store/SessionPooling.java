package dev.kedge.internal.state.store;

import dev.kedge.internal.spi.SqlError;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcOperations;
import org.springframework.util.ClassUtils;

/**
 * Notices a pooler that gives each transaction another session and does not carry prepared statements along, as PgBouncer
 * before 1.21 does, and from then on keeps PostgreSQL's driver from preparing any on the server. Thread-safe.
 */
final class SessionPooling {

    private static final Logger LOG = LoggerFactory.getLogger(SessionPooling.class);

    private final AtomicBoolean noticed = new AtomicBoolean();

    void note(RuntimeException failure) {
        if (SqlError.of(failure) == SqlError.OTHER_SESSION && !noticed.getAndSet(true)) {
            LOG.warn("The database's sessions change between transactions, as behind PgBouncer in transaction mode, so"
                    + " Kedge turns off server-side prepared statements on the connections that it uses. Add"
                    + " prepareThreshold=0 to the JDBC URL, or set PgBouncer's max_prepared_statements");
        }
    }

    boolean isNoticed() {
        return noticed.get();
    }

    /** Adapts the connection of the current transaction. */
    void adapt(JdbcOperations jdbc) {
        if (noticed.get()) {
            jdbc.execute((ConnectionCallback<Boolean>) SessionPooling::stopPreparing);
        }
    }

    /** The driver is no dependency, hence the reflection. */
    private static boolean stopPreparing(Connection connection) {
        try {
            Class<?> driver = ClassUtils.forName("org.postgresql.PGConnection", null);
            driver.getMethod("setPrepareThreshold", int.class).invoke(connection.unwrap(driver), 0);
            return true;
        } catch (ReflectiveOperationException | SQLException anotherDriver) {
            return false;
        }
    }
}
