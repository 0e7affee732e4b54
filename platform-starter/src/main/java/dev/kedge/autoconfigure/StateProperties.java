package dev.kedge.autoconfigure;

import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.Assert;

/**
 * The properties of state, idempotency, windows and timers.
 *
 * @param idleTimeout How long a partition must have had no backlog before it stops holding windows and timers open.
 */
@ConfigurationProperties("kedge")
record StateProperties(
        @DefaultValue("10s") Duration idleTimeout,
        @DefaultValue State state) {

    StateProperties {
        Ranges.positive("idle-timeout", idleTimeout);
    }

    /**
     * Where state is kept, and for how long.
     *
     * @param store Where state is kept.
     * @param retention How long an applied tuple or a business key is remembered after its record is committed.
     * @param linger How long after a commit a task may wait for more tuples, to commit them together. It does not wait
     *     while that would hold a spout back.
     * @param initializeSchema Whether Kedge creates its tables when they are missing. If not, run
     *     classpath:dev/kedge/state/schema-1.sql and schema-2.sql with your migrations, or for MySQL and MariaDB
     *     mysql-schema-2.sql.
     * @param upgradeSchema Whether Kedge runs classpath:dev/kedge/state/schema-2.sql on tables that are at version 1.
     *     The first release cannot use them afterwards.
     * @param rollback What to do about a store that has gone back in time.
     * @param changes What to do about changes of the topology that start-up has warned of.
     */
    record State(
            @DefaultValue("jdbc") StoreType store,
            @DefaultValue("24h") Duration retention,
            @DefaultValue("50ms") Duration linger,
            @DefaultValue("true") boolean initializeSchema,
            @DefaultValue("false") boolean upgradeSchema,
            @DefaultValue Rollback rollback,
            @DefaultValue Changes changes) {

        State {
            Ranges.positive("retention", retention);
            Ranges.notNegative("linger", linger);
            Assert.isTrue(
                    linger.compareTo(Duration.ofSeconds(5)) <= 0,
                    () -> "linger is " + linger.toMillis() + "ms; it must be at most 5s");
        }
    }

    /**
     * Each takes the incident that the log and health name, and has no effect on any other.
     *
     * @param replay The incident after which the records that the store has lost are read from Kafka again.
     * @param accept The incident after which the store is taken as it is, without what it has lost.
     */
    record Rollback(@Nullable String replay, @Nullable String accept) {

        Rollback {
            if (replay != null && !replay.isEmpty() && replay.equals(accept)) {
                throw new IllegalArgumentException("replay and accept both name " + replay + ". Set one of them");
            }
        }
    }

    /**
     * Each takes ids that the log and health give, and has no effect on any other change.
     *
     * @param accept The changes that need no more warning.
     * @param drop The orphaned state that Kedge deletes. Set it only when no replica that uses that state is running.
     */
    record Changes(
            @DefaultValue Set<String> accept, @DefaultValue Set<String> drop) {}

    enum StoreType {
        /** The application's database: PostgreSQL, MySQL, MariaDB, or H2 in a file. */
        JDBC,
        /** The heap of this replica. All is lost on restart. */
        MEMORY
    }
}
