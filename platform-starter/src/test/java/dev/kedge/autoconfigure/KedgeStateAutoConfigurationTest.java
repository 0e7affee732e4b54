package dev.kedge.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.mockito.Mockito.RETURNS_DEEP_STUBS;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Source;
import dev.kedge.SourceEmitter;
import dev.kedge.Spout;
import dev.kedge.State;
import dev.kedge.StateStore;
import dev.kedge.internal.assembly.Assembly;
import dev.kedge.internal.spi.Troubles;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

class KedgeStateAutoConfigurationTest {

    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final ApplicationContextRunner stateless = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(KedgeAutoConfiguration.class, KedgeStateAutoConfiguration.class))
            .withPropertyValues("kedge.name=shop")
            .withUserConfiguration(Numbers.class);
    private final ApplicationContextRunner stateful = stateless.withUserConfiguration(Sum.class);
    private final ApplicationContextRunner withJdbc =
            stateful.withConfiguration(AutoConfigurations.of(DataSourceAutoConfiguration.class));

    @TempDir
    Path directory;

    @Spout("numbers")
    static class Numbers implements Source<Integer> {
        private int next = 1;

        @Override
        public void next(SourceEmitter<Integer> out) {
            if (next <= 4) {
                out.emit(next, next++);
            }
        }
    }

    @Bolt("sum")
    static class Sum {
        @Input(from = "numbers")
        void add(int number, State<Integer> sum) {
            sum.set(sum.orElse(0) + number);
        }
    }

    record Reader(StateStore store) {}

    private static void awaitSum(ApplicationContext context) {
        await().atMost(PATIENCE)
                .untilAsserted(
                        () -> assertThat(context.getBean(StateStore.class).get("sum", null, Integer.class))
                                .contains(10));
    }

    private String file() {
        return "jdbc:h2:file:" + directory.resolve("state");
    }

    private static void assertRefused(ApplicationContextRunner application, String problem, String remedy) {
        application.run(context -> assertThat(new UnusableStoreFailureAnalyzer().analyze(context.getStartupFailure()))
                .satisfies(analysis -> {
                    assertThat(analysis.getDescription()).contains(problem);
                    assertThat(analysis.getAction()).contains(remedy);
                }));
    }

    @Test
    void stateOutlivesTheApplicationAndMessagesThatComeAgainChangeNothing() {
        ApplicationContextRunner application = withJdbc.withPropertyValues("spring.datasource.url=" + file());
        application.run(KedgeStateAutoConfigurationTest::awaitSum);

        application.run(context -> {
            await().atMost(PATIENCE)
                    .until(() -> context.getBean(Assembly.class)
                                    .engine()
                                    .stats()
                                    .sum("sum", task -> task.inputs().get(0).duplicates())
                            == 4);
            awaitSum(context);
        });
    }

    @Test
    void anApplicationWithoutStateNeedsNoJdbcAndGetsNoTables() {
        stateless
                .withClassLoader(new FilteredClassLoader("org.springframework.jdbc"))
                .run(context -> assertThat(context).hasNotFailed());
        DataSource own = new DriverManagerDataSource(file());
        stateless
                .withBean(DataSource.class, () -> own)
                .run(context -> assertThat(context).hasNotFailed());

        assertThat(new JdbcTemplate(own).queryForList("show tables")).isEmpty();
    }

    @Test
    void withNoDatabaseStartUpSaysWhatToAdd() {
        assertRefused(stateful, "no DataSource", "spring.datasource.url");
        assertRefused(stateless.withBean(Reader.class), "no DataSource", "kedge.state.store=memory");
        assertRefused(
                stateful.withClassLoader(new FilteredClassLoader("org.springframework.jdbc")),
                "no DataSource",
                "spring-boot-starter-jdbc");
    }

    @Test
    void memoryMustBeAskedFor() {
        assertRefused(withJdbc, "in memory", "jdbc:h2:file:");

        stateful.withPropertyValues("kedge.state.store=memory").run(KedgeStateAutoConfigurationTest::awaitSum);
        withJdbc.withPropertyValues("kedge.state.store=jdbc").run(KedgeStateAutoConfigurationTest::awaitSum);
        withJdbc.withPropertyValues("spring.datasource.url=jdbc:h2:mem:asked")
                .run(KedgeStateAutoConfigurationTest::awaitSum);
    }

    @Test
    void anotherDatabaseIsRefusedUnlessKedgeIsGivenOneOfItsOwn() throws SQLException {
        DataSource oracle = mock(DataSource.class, RETURNS_DEEP_STUBS);
        when(oracle.getConnection().getMetaData().getDatabaseProductName()).thenReturn("Oracle");
        ApplicationContextRunner application = stateful.withBean(DataSource.class, () -> oracle);

        assertRefused(application, "is Oracle", "kedgeDataSource");
        application
                .withBean(
                        "kedgeDataSource",
                        DataSource.class,
                        () -> new DriverManagerDataSource("jdbc:h2:mem:own;DB_CLOSE_DELAY=-1"))
                .withPropertyValues("kedge.state.store=jdbc")
                .run(KedgeStateAutoConfigurationTest::awaitSum);
    }

    @Test
    void tablesAreLeftToMigrationsWhenAskedTo() {
        assertRefused(
                withJdbc.withPropertyValues("spring.datasource.url=" + file(), "kedge.state.initialize-schema=false"),
                "tables are missing",
                "schema-1.sql");
    }

    @Test
    void healthSaysWhileTheStoreCannotBeUsed() {
        withJdbc.withPropertyValues("spring.datasource.url=" + file()).run(context -> {
            awaitSum(context);
            JdbcTemplate jdbc = new JdbcTemplate(context.getBean(DataSource.class));
            Troubles health = context.getBean("kedgeState", Troubles.class);

            jdbc.execute("alter table kedge_bolt rename to hidden");
            await().atMost(PATIENCE)
                    .untilAsserted(() -> assertThat(health.troubles())
                            .singleElement()
                            .asString()
                            .contains("state store", "'sum'"));
            jdbc.execute("alter table hidden rename to kedge_bolt");
            await().atMost(PATIENCE).until(health::troubles, List::isEmpty);
        });
    }

    @Test
    void propertiesOutOfRangeAreRefused() {
        stateful.withPropertyValues("kedge.state.linger=6s")
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasRootCauseMessage("linger is 6000ms; it must be at most 5s"));
        stateful.withPropertyValues("kedge.state.retention=0s")
                .run(context -> assertThat(context).getFailure().rootCause().hasMessageContaining("retention"));
        stateful.withPropertyValues("kedge.idle-timeout=-1s")
                .run(context -> assertThat(context).getFailure().rootCause().hasMessageContaining("idle-timeout"));
    }
}
