package dev.kedge.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.testbed.BootProcess;
import dev.kedge.testbed.DatabaseServer;
import dev.kedge.testbed.KafkaBroker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.TransactionState;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

/** Faults of one replica and of the servers that it depends on. */
class OneReplicaIT {
    private static final Duration SEVERAL_COMMITS = Duration.ofSeconds(3);

    private final Workload workload = Workload.retailOrGenerated();

    @Test
    void sigtermRepeatsNothingAndAnEventSentTwiceCountsOnce() {
        // Half are repeated at once. The others are repeated when their windows have closed, and must not be late.
        List<Event> firstPass = new ArrayList<>();
        List<Event> secondPass = new ArrayList<>();
        for (int i = 0; i < workload.events().size(); i++) {
            Event event = workload.events().get(i);
            firstPass.add(event);
            (i % 2 == 0 ? firstPass : secondPass).add(event);
        }

        try (Shop shop = new Shop("sigterm-twice", KafkaBroker.builder()).withoutIdleTimeout()) {
            Traffic traffic = new Traffic(shop, firstPass, 6);
            BootProcess replica = shop.start();
            for (int stop = 0; stop < 2; stop++) {
                traffic.flow();
                shop.terminate(replica);
                replica = shop.start();
            }
            traffic.finish();
            Audit audit = new Audit(shop, workload).windowsAreExact();

            Traffic.send(shop, secondPass);

            audit.nothingIsLost().windowsAreExact().publishedOnceInOrder();
            assertThat(audit.repeatedLetters()).isZero();
        }
    }

    @Test
    void killsOfTheProcessAndOfTheBrokerLoseNothingAndChangeNoTotalInH2() {
        try (Shop shop = new Shop("kills-h2", KafkaBroker.builder().inChildJvm())
                .withoutIdleTimeout()
                .withShortSessions()) {
            Traffic traffic = new Traffic(shop, workload.events(), 4);
            BootProcess replica = killAtRandom(shop, traffic, shop.start(), 3);
            traffic.flow();
            killBroker(shop, replica);
            shop.broker().start();

            traffic.finish();
            assertExactDespiteReplays(shop);
        }
    }

    @Test
    @EnabledIf(value = "dev.kedge.harness.Shop#hasDatabase", disabledReason = "The database is not installed")
    void killsOfTheProcessAndRestartsOfTheDatabaseLoseNothingAndChangeNoTotal() {
        try (DatabaseServer database = Shop.DATABASE.create();
                Shop shop = new Shop("kills-" + Shop.DATABASE.id(), KafkaBroker.builder())
                        .with("spring.datasource.url", database.jdbcUrl())
                        .withoutIdleTimeout()
                        .withShortSessions()) {
            Traffic traffic = new Traffic(shop, workload.events(), 5);
            BootProcess replica = shop.start();

            traffic.flow();
            database.restart();
            shop.note("Restarted " + Shop.DATABASE);

            replica = killAtRandom(shop, traffic, replica, 1);

            traffic.flow();
            database.stop();
            shop.note("Stopped " + Shop.DATABASE);
            awaitOutage(shop, traffic, replica);
            assertCommitsWait(shop);
            shop.kill(replica);
            database.start();
            replica = shop.start();

            traffic.flow();
            database.crash();
            shop.note(Shop.DATABASE + " has crashed");
            awaitOutage(shop, traffic, replica);
            database.start();

            traffic.flow();
            shop.broker().restart();
            shop.note("Restarted the broker");

            traffic.finish();
            assertExactDespiteReplays(shop);
        }
    }

    /**
     * Transactions may be open, but none is being ended. Kafka 4.4.0 can leave such a one hanging when it starts again, whoever
     * the client is.
     */
    private static void killBroker(Shop shop, BootProcess replica) {
        ListTransactionsOptions ending = new ListTransactionsOptions()
                .filterStates(List.of(TransactionState.PREPARE_COMMIT, TransactionState.PREPARE_ABORT));
        replica.jvm().freeze();
        shop.waiting("no transaction to be ending")
                .during(Duration.ofMillis(500))
                .until(() -> shop.topics()
                        .admin()
                        .listTransactions(ending)
                        .all()
                        .get()
                        .isEmpty());
        shop.broker().kill();
        replica.jvm().thaw();
        shop.note("Killed the broker");
    }

    /** The outage goes on until the shop has noticed it, and the liveness probe must not ask for a restart. */
    private static void awaitOutage(Shop shop, Traffic traffic, BootProcess replica) {
        traffic.drip();
        shop.await(
                "the outage to be noticed",
                () -> replica.scrape().sum("kedge_tuples_failed_total", "component", "gmv") > 0);
        assertThat(replica.get("/actuator/health/liveness").statusCode()).isEqualTo(200);
    }

    /** A kill at a random moment seldom finds a record that has been open since before the last commit. This makes some. */
    private static void assertCommitsWait(Shop shop) {
        shop.waiting("unfinished records to stay uncommitted")
                .during(SEVERAL_COMMITS)
                .until(() -> shop.lag() > 0);
    }

    /** Returns the replica that replaces the last one killed. */
    private static BootProcess killAtRandom(Shop shop, Traffic traffic, BootProcess first, int kills) {
        BootProcess replica = first;
        for (int kill = 0; kill < kills; kill++) {
            traffic.flow();
            shop.kill(replica);
            replica = shop.start();
        }
        return replica;
    }

    private void assertExactDespiteReplays(Shop shop) {
        Audit audit =
                new Audit(shop, workload).nothingIsLost().windowsAreExact().publishedOnceInOrder();
        assertThat(audit.repeatedLetters())
                .as("dead letters written again, which shows that a kill met work in flight")
                .isPositive();
    }
}
