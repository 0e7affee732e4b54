package dev.kedge.internal.state.store;

import dev.kedge.internal.binding.MySqlFailureKindsContract;
import dev.kedge.testbed.DatabaseProduct;
import dev.kedge.testbed.MySqlServer;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledIf;

/** All tests on MySQL, in one class so that they share a JVM and its server. */
@EnabledIf("dev.kedge.testbed.MySqlServer#mySqlAvailable")
class MySqlStoreTest extends MySqlServerContract {

    @Override
    DatabaseProduct product() {
        return DatabaseProduct.MYSQL;
    }

    @Nested
    class ThroughItsDriver extends MySqlStoreContract {
        @Override
        MySqlServer server() {
            return MySqlStoreTest.this.server();
        }
    }

    @Nested
    @Tag("slow")
    class ThroughTheOtherDriverWithOddSettings extends MySqlStoreContract {
        @Override
        MySqlServer server() {
            return MySqlStoreTest.this.server();
        }

        @Override
        String newDatabase() {
            return MySqlServer.throughOtherDriver(super.newDatabase())
                    + "&useAffectedRows=true&useServerPrepStmts=true&sessionVariables=sql_mode=ANSI";
        }
    }

    @Nested
    class FailureKinds extends MySqlFailureKindsContract {
        @Override
        protected MySqlServer server() {
            return MySqlStoreTest.this.server();
        }
    }

    @Nested
    @Tag("slow")
    class Rollbacks extends WriteHistoryTest {
        @Override
        DatabaseProduct product() {
            return DatabaseProduct.MYSQL;
        }
    }
}
