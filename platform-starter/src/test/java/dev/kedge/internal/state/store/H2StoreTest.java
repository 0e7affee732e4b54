package dev.kedge.internal.state.store;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

class H2StoreTest extends UpgradingStoreContract {

    @TempDir
    static Path directory;

    @Override
    String newDatabase() {
        return "jdbc:h2:file:" + directory.resolve(UUID.randomUUID().toString());
    }

    @Test
    void theFileIsCompactedWhileItIsInUse() throws Exception {
        // H2 otherwise keeps all that was written in the last 45 seconds.
        String url = newDatabase();
        try (HikariDataSource database = pool(url + ";RETENTION_TIME=0")) {
            Store store = checked(database, true);
            for (int i = 0; i < 2000; i++) {
                store.write(inserting(List.of(mark(i), mark(i), mark(i)), List.of(row(i)), StateRow.NEVER));
            }

            assertThat(Files.size(Path.of(url.substring("jdbc:h2:file:".length()) + ".mv.db")))
                    .isLessThan(10_000_000);
        }
    }

    @Test
    void aCommitIsInTheFileWhenItReturns() throws Exception {
        String url = newDatabase();
        StateRow row = row(5);
        try (SingleConnectionDataSource dying = new SingleConnectionDataSource(url, true)) {
            checked(dying, true).write(inserting(List.of(), List.of(row), StateRow.NEVER));
            dying.getConnection().createStatement().execute("shutdown immediately");
        }

        try (HikariDataSource reopened = pool(url)) {
            assertThat(checked(reopened, false).find(row.id())).contains(row);
        }
    }
}
