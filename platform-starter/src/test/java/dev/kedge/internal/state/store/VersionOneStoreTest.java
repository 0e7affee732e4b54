package dev.kedge.internal.state.store;

import com.zaxxer.hikari.HikariDataSource;
import dev.kedge.testbed.PostgresServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.condition.EnabledIf;

/** The contract holds on tables that the first release made and nobody has upgraded. */
@EnabledIf("dev.kedge.testbed.PostgresServer#available")
class VersionOneStoreTest extends StoreContract {

    private static HikariDataSource database;

    @BeforeAll
    static void createTables() {
        database = JdbcStoreContract.pool(PostgresServer.shared().newDatabase());
        JdbcStoreContract.runScript(1, database);
    }

    @AfterAll
    static void closePool() {
        database.close();
    }

    @Override
    Store store() {
        return JdbcStoreContract.checked(database, true);
    }
}
