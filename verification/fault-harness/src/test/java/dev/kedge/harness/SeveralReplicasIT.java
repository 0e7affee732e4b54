package dev.kedge.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.testbed.BootProcess;
import dev.kedge.testbed.KafkaBroker;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

/** Replicas that join, leave, die and freeze, all on one database. */
@EnabledIf(value = "dev.kedge.harness.Shop#hasDatabase", disabledReason = "The database is not installed")
class SeveralReplicasIT {
    private final Workload workload = Workload.retailOrGenerated();

    @Test
    void replicasDoNotChangeTheAnswersAsTheyJoinFreezeDieAndAreRestartedInTurn() {
        try (Shop shop = open("distributed").with("kedge.distributed", "true").withShortSessions()) {
            Traffic traffic = new Traffic(shop, workload.events(), 6);
            BootProcess first = shop.start();

            traffic.flow();
            BootProcess second = shop.launch();
            BootProcess third = shop.launch();
            shop.awaitMembers(3, traffic::drip);

            traffic.flow();
            first.jvm().freeze();
            shop.note("Froze replica-1");
            shop.awaitMembers(2, traffic::drip);
            // The others take its keys and close windows, so what it holds in memory is stale when it wakes.
            traffic.flow();
            first.jvm().thaw();
            shop.note("Woke replica-1");
            shop.awaitMembers(3, traffic::drip);

            traffic.flow();
            shop.kill(second);
            shop.awaitMembers(2, traffic::drip);

            for (BootProcess old : List.of(third, first)) {
                traffic.flow();
                shop.terminate(old);
                shop.awaitMembers(1, traffic::drip);
                shop.launch();
                shop.awaitMembers(2, traffic::drip);
            }

            traffic.finish();
            Audit audit =
                    new Audit(shop, workload).nothingIsLost().windowsAreExact().publishedOnceInOrder();
            assertThat(audit.repeatedLetters())
                    .as("dead letters written again, which shows that a fault met work in flight")
                    .isPositive();
        }
    }

    @Test
    void membersJoinAndLeaveAGroupOfTheNewProtocolWithoutLoss() {
        try (Shop shop = open("members").with("spring.kafka.consumer.properties.group.protocol", "consumer")) {
            Traffic traffic = new Traffic(shop, workload.events(), 4);
            BootProcess first = shop.start();

            traffic.flow();
            shop.launch();
            shop.awaitMembers(2, traffic::drip);

            traffic.flow();
            shop.terminate(first);

            traffic.finish();
            new Audit(shop, workload).nothingIsLost().publishedOnceInOrder();
        }
    }

    private static Shop open(String name) {
        return new Shop(name, KafkaBroker.builder())
                .with("spring.datasource.url", Shop.DATABASE.shared().newDatabase())
                .withoutIdleTimeout();
    }
}
