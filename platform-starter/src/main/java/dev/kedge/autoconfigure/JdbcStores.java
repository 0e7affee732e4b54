package dev.kedge.autoconfigure;

import dev.kedge.internal.state.store.Database;
import dev.kedge.internal.state.store.JdbcStore;
import dev.kedge.internal.state.store.OutboxProbe;
import dev.kedge.internal.state.store.Store;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.core.env.Environment;

/** Apart from the auto-configuration, so that JDBC's classes are loaded only when they are there. */
final class JdbcStores {

    private static final String OWN_DATA_SOURCE = "kedgeDataSource";

    private JdbcStores() {}

    static Store open(StateProperties.State properties, ApplicationContext context) {
        DataSource dataSource = dataSourceOf(context);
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

    /** As {@link OutboxProbe#finds}, and false if there is no database. */
    static boolean hasOutboxes(String prefix, ApplicationContext context) {
        DataSource dataSource = dataSourceOf(context);
        return dataSource != null && OutboxProbe.finds(dataSource, prefix);
    }

    private static @Nullable DataSource dataSourceOf(ApplicationContext context) {
        return context.containsBean(OWN_DATA_SOURCE)
                ? context.getBean(OWN_DATA_SOURCE, DataSource.class)
                : context.getBeanProvider(DataSource.class).getIfUnique();
    }

    /** Spring Boot falls back on a database in memory when no URL is set, and that must not pass for a choice. */
    private static boolean asksForMemory(Environment environment) {
        return environment.containsProperty("kedge.state.store")
                || environment.getProperty("spring.datasource.url", "").contains(":mem:");
    }
}
