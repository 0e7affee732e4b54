package dev.kedge.harness;

import static dev.kedge.harness.ReleasedDefaultsIT.assertKept;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import dev.kedge.testbed.BootProcess;
import dev.kedge.testbed.KafkaBroker;
import dev.kedge.testbed.PostgresServer;
import dev.kedge.testbed.Topics;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The released example is killed in the middle of a job, and today's finishes it from what the release has stored. */
class ReleasedJobIT {
    private static final String HOP = "__hop.gmv";
    private static final String SIZE_LIMIT = "max.message.bytes";

    private final Workload workload = Workload.generated(1, 4000);
    private final List<Event> folded = workload.events().subList(0, 2000);
    private final List<Event> inHop = workload.events().subList(2000, 3000);
    private final List<Event> unread = workload.events().subList(3000, 4000);

    /** A valid order that the release counts but cannot publish. Its replay must publish it, and not count it again. */
    private final Event refused = folded.get(0);

    private final String database = PostgresServer.shared().newDatabase();
    private final Shop shop = new Shop("released", KafkaBroker.builder())
            .distributedOn(database)
            .withoutIdleTimeout()
            .withShortSessions()
            .with("management.endpoint.topology.access", "unrestricted");
    private final Topics topics = shop.topics();
    private final Outputs outputs = new Outputs(topics);

    @AfterEach
    void close() {
        shop.close();
    }

    @Test
    void todaysExampleFinishesTheJobExactlyAndKeepsEveryMetricAndRoute(@TempDir Path directory) throws Exception {
        topics.create("payments", Shop.PARTITIONS, Map.of(SIZE_LIMIT, "100"));
        BootProcess released = shop.launch(Build.released().example()).awaitReady();
        Operator before = new Operator(released);
        Set<String> releasedRoutes = before.routes();
        leaveWorkUnfinished(before);
        Set<String> releasedMetrics = before.metrics();
        shop.kill(released);

        List<Outputs.Letter> letters = outputs.deadLetters();
        assertThat(count("kedge_value where kind = 'pane'")).as("open panes").isPositive();
        assertThat(count("kedge_mark")).as("marks").isGreaterThan(folded.size() / 2);
        assertThat(letters).as("dead letters").hasSizeGreaterThan(1);
        assertThat(hopLag()).as("the hop's backlog").isPositive();
        assertThat(outputs.payments()).doesNotContain(refused);

        // Today's example publishes exactly once, which the old tables do not allow.
        BootProcess onOldTables = shop.launch(Build.released().exampleOn(Build.current(), directory))
                .awaitReady();
        int replayed = 0;
        for (String spout : List.of(Event.ORDERS, Event.REFUNDS)) {
            replayed += new Operator(onOldTables)
                    .operate("replay", spout)
                    .required("replayed")
                    .intValue();
        }
        assertThat(replayed).isEqualTo(letters.size());
        shop.await("the refused order to be published", () -> outputs.payments().contains(refused));
        shop.await(
                "the invalid letters to fail again", () -> outputs.deadLetters().size() >= 2 * letters.size() - 1);
        assertThat(count("kedge_schema where version = 1")).isOne();

        shop.kill(onOldTables);
        BootProcess current = shop.start();
        Operator after = new Operator(current);
        assertThat(count("kedge_schema where version = 2")).isOne();

        // Only the release's marks keep these from being counted twice, or from being late.
        Traffic.send(shop, folded);
        Traffic.send(shop, unread);
        Traffic.endInput(shop, unread.get(unread.size() - 1));

        Audit audit = new Audit(shop, workload);
        assertAll(
                () -> audit.nothingIsLost(List.of(refused)).windowsAreExact().stateIsExact(current),
                () -> new Recovery(shop).awaitHealth(List.of(current)),
                () -> assertKept(releasedMetrics, after.metrics(), "kedge_source_lag[partition, spout, topic]"),
                () -> assertKept(releasedRoutes, after.routes(), "POST give-up is known"));
    }

    private void leaveWorkUnfinished(Operator operator) throws Exception {
        Traffic.send(shop, List.of(refused));
        shop.await("the refused order's letter", () -> !outputs.deadLetters().isEmpty());
        acceptPayments();

        Traffic.send(shop, folded.subList(1, folded.size()));
        shop.await("windows to close", () -> shop.lag() == 0 && outputs.count("gmv") > 0);

        operator.operate("pause", HOP);
        Traffic.send(shop, inHop);
        shop.await("all else to be committed", () -> shop.lag() == hopLag());
    }

    private void acceptPayments() throws Exception {
        AlterConfigOp lift = new AlterConfigOp(new ConfigEntry(SIZE_LIMIT, ""), AlterConfigOp.OpType.DELETE);
        topics.admin()
                .incrementalAlterConfigs(
                        Map.of(new ConfigResource(ConfigResource.Type.TOPIC, "payments"), List.of(lift)))
                .all()
                .get();
        String probe = new Event(Event.ORDERS, "probe", Traffic.HARNESS, 1, refused.time())
                .json()
                .replace("{", "{ \"type\": \"ORDER\",");
        shop.waiting("the limit to be lifted")
                .ignoreException(IllegalStateException.class)
                .until(() -> topics.send("payments", "probe", probe).hasOffset());
    }

    private long hopLag() {
        return topics.lag("shop." + HOP, "shop." + HOP);
    }

    private long count(String rows) throws SQLException {
        try (Connection connection = DriverManager.getConnection(database);
                Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery("select count(*) from " + rows)) {
            result.next();
            return result.getLong(1);
        }
    }
}
