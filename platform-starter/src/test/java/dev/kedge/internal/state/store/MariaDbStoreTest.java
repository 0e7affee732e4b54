package dev.kedge.internal.state.store;

import dev.kedge.internal.binding.MySqlFailureKindsContract;
import dev.kedge.testbed.DatabaseProduct;
import dev.kedge.testbed.MySqlServer;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledIf;

/** All tests on MariaDB, in one class so that they share a JVM and its server. */
@EnabledIf("dev.kedge.testbed.MySqlServer#mariaDbAvailable")
class MariaDbStoreTest extends MySqlServerContract {

    @Override
    DatabaseProduct product() {
        return DatabaseProduct.MARIADB;
    }

    @Nested
    class ThroughItsDriver extends MySqlStoreContract {
        @Override
        MySqlServer server() {
            return MariaDbStoreTest.this.server();
        }
    }

    @Nested
    @Tag("slow")
    class ThroughTheOtherDriverWithOddSettings extends MySqlStoreContract {
        @Override
        MySqlServer server() {
            return MariaDbStoreTest.this.server();
        }

        @Override
        String newDatabase() {
            return MySqlServer.throughOtherDriver(super.newDatabase())
                    + "&useAffectedRows=true&characterEncoding=latin1&sessionVariables=sql_mode=NO_BACKSLASH_ESCAPES";
        }
    }

    @Nested
    class FailureKinds extends MySqlFailureKindsContract {
        @Override
        protected MySqlServer server() {
            return MariaDbStoreTest.this.server();
        }
    }

    @Nested
    @Tag("slow")
    class Rollbacks extends WriteHistoryTest {
        @Override
        DatabaseProduct product() {
            return DatabaseProduct.MARIADB;
        }
    }
}
