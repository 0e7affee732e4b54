package dev.kedge.autoconfigure;

import dev.kedge.StateStore;
import dev.kedge.internal.assembly.Assembly;
import dev.kedge.internal.assembly.Feature;
import dev.kedge.internal.assembly.OutboxFeature;
import dev.kedge.internal.assembly.RerunRules;
import dev.kedge.internal.assembly.ResetFeature;
import dev.kedge.internal.assembly.Rollbacks;
import dev.kedge.internal.assembly.Settings;
import dev.kedge.internal.assembly.StateFeature;
import dev.kedge.internal.binding.Declaration;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.spi.InTransit;
import dev.kedge.internal.state.Recovery;
import dev.kedge.internal.state.StateBrowser;
import dev.kedge.internal.state.Storage;
import dev.kedge.internal.state.StoredValues;
import dev.kedge.internal.state.store.MemoryStore;
import dev.kedge.internal.state.store.Store;
import dev.kedge.internal.state.store.UnusableStoreException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.annotation.Order;
import org.springframework.util.ClassUtils;
import tools.jackson.databind.json.JsonMapper;

/**
 * State, idempotency, windows and timers. The store is opened only for a bolt that needs it or a bean that takes {@link
 * StateStore}, so an application with neither needs no database, and gets no tables in the one it has.
 */
@AutoConfiguration(after = KedgeAutoConfiguration.class)
@ConditionalOnBean(Assembly.class)
@EnableConfigurationProperties({StateProperties.class, OutboxProperties.class})
public final class KedgeStateAutoConfiguration {

    KedgeStateAutoConfiguration() {}

    @Bean
    @Order(Feature.STATE)
    StateFeature kedgeState(
            ObjectProvider<Store> store,
            ObjectProvider<JsonMapper> mapper,
            StateProperties properties,
            BeanFactory beans) {
        return new StateFeature(
                store::getObject,
                mapper.getIfUnique(JsonMapper::shared),
                properties.state().retention(),
                properties.idleTimeout(),
                properties.state().linger(),
                beans);
    }

    @Bean
    @Order(Feature.STATE + 1)
    ResetFeature kedgeResets(StateFeature state, BeanFactory beans) {
        return new ResetFeature(state, beans);
    }

    @Bean
    @Order(OutboxFeature.ORDER)
    OutboxFeature kedgeOutboxes(
            ObjectProvider<Store> store,
            StateFeature state,
            OutboxProperties properties,
            StateProperties ofState,
            ApplicationContext context) {
        boolean inDatabase = ofState.state().store() == StateProperties.StoreType.JDBC && hasJdbc(context);
        return new OutboxFeature(
                store::getObject,
                state,
                new OutboxFeature.Options(
                        properties.maxSize().toBytes(),
                        properties.resume(),
                        ofState.state().retention(),
                        prefix -> inDatabase && JdbcStores.hasOutboxes(prefix, context)),
                context);
    }

    @Bean
    RerunRules kedgeReruns(StateFeature state, ObjectProvider<Assembly> assembly, ObjectProvider<InTransit> hops) {
        return new RerunRules(state, assembly::getObject, () -> hops.getIfAvailable(() -> InTransit.NONE));
    }

    @Bean
    StateBrowser kedgeStateBrowser(StateFeature state, ResetFeature resets) {
        return new StateBrowser(state::storage, resets::currentStorage, state::withState);
    }

    @Bean
    Rollbacks kedgeRollbacks(StateProperties properties, BeanFactory beans) {
        StateProperties.Rollback rollback = properties.state().rollback();
        return new Rollbacks(
                new Recovery.Decision(rollback.replay(), rollback.accept()),
                properties.state().retention(),
                beans);
    }

    @Bean
    @Lazy
    @ConditionalOnMissingBean
    @DependsOnDatabaseInitialization
    Store kedgeStore(StateProperties properties, ApplicationContext context) {
        if (properties.state().store() == StateProperties.StoreType.MEMORY) {
            return new MemoryStore();
        }
        if (!hasJdbc(context)) {
            throw noDatabase();
        }
        return JdbcStores.open(properties.state(), context);
    }

    private static boolean hasJdbc(ApplicationContext context) {
        return ClassUtils.isPresent("org.springframework.jdbc.core.JdbcTemplate", context.getClassLoader());
    }

    static UnusableStoreException noDatabase() {
        return new UnusableStoreException(
                "State, @Idempotent, @Windowed, exactlyOnce and StateStore keep their data in the application's database, and it"
                        + " has no DataSource, or several and none is primary.",
                "Add spring-boot-starter-jdbc and the driver of PostgreSQL, MySQL, MariaDB or H2, and set"
                        + " spring.datasource.url. Or set"
                        + " kedge.state.store=memory if state may be lost on restart.");
    }

    @Bean
    @Lazy
    @ConditionalOnMissingBean(StateStore.class)
    StoredValues stateStore(
            Store store,
            StateFeature state,
            Settings settings,
            Scheduler scheduler,
            ObjectProvider<Assembly> assembly,
            ResetFeature resets) {
        Function<String, Optional<Declaration>> bolt = name -> assembly.getObject()
                .definition()
                .declarations()
                .find(name)
                .filter(found -> !found.component().isSpout());

        Storage parked =
                new Storage(store, settings.name(), new Topology(List.of(), List.of()), state.json(), scheduler);
        return new StoredValues(
                parked,
                () -> resets.currentStorage().orElse(parked),
                name -> bolt.apply(name).isPresent(),
                name -> state.withState().get(name));
    }
}
