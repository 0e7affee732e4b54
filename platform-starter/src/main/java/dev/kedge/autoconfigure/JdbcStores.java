package dev.kedge.autoconfigure;

import dev.kedge.internal.state.store.Database;
import dev.kedge.internal.state.store.JdbcStore;
import dev.kedge.internal.state.store.Store;
import javax.sql.DataSource;
import org.springframework.context.ApplicationContext;
import org.springframework.core.env.Environment;

/** Apart from the auto-configuration, so that JDBC's classes are loaded only when they are there. */
final class JdbcStores {

    private static final String OWN_DATA_SOURCE = "kedgeDataSource";

    private JdbcStores() {}

    static Store open(StateProperties.State properties, ApplicationContext context) {
        DataSource dataSource = context.containsBean(OWN_DATA_SOURCE)
                ? context.getBean(OWN_DATA_SOURCE, DataSource.class)
                : context.getBeanProvider(DataSource.class).getIfUnique();
        if (dataSource == null) {
            throw KedgeStateAutoConfiguration.noDatabase();
        }
        Database database = new Database(
                dataSource,
                new Database.Options(
                        properties.initializeSchema(),
                        properties.upgradeSchema(),
                        asksForMemory(context.getEnvironment())));
        database.check();
        return new JdbcStore(database);
    }

    /** Spring Boot falls back on a database in memory when no URL is set, and that must not pass for a choice. */
    private static boolean asksForMemory(Environment environment) {
        return environment.containsProperty("kedge.state.store")
                || environment.getProperty("spring.datasource.url", "").contains(":mem:");
    }
}
