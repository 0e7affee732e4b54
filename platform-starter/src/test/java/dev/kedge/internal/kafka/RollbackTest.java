package dev.kedge.internal.kafka;

import static dev.kedge.internal.kafka.App.eventually;
import static dev.kedge.internal.kafka.App.steadily;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.kedge.Bolt;
import dev.kedge.Idempotent;
import dev.kedge.Input;
import dev.kedge.Join;
import dev.kedge.Letter;
import dev.kedge.Merge;
import dev.kedge.NonRetryableException;
import dev.kedge.Pane;
import dev.kedge.Publish;
import dev.kedge.Read;
import dev.kedge.Spout;
import dev.kedge.State;
import dev.kedge.StateStore;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.internal.kafka.App.Replica;
import dev.kedge.internal.kafka.consumer.GroupRewinds;
import dev.kedge.internal.spi.Rewinds;
import dev.kedge.internal.spi.StoreStatus;
import dev.kedge.testbed.Backups;
import dev.kedge.testbed.KafkaBroker;
import dev.kedge.testbed.PostgresServer;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** The runbook's procedure for a store that has gone back in time, on a real broker and PostgreSQL. */
@EnabledIf("dev.kedge.testbed.PostgresServer#available")
@Execution(ExecutionMode.CONCURRENT)
class RollbackTest extends WithHops {

    private static final Instant THEN = Instant.parse("2010-12-01T08:00:00Z");
    private static final Pattern INCIDENT = Pattern.compile("gone back in time \\(incident (\\w+)\\)");

    private final String url = PostgresServer.shared().newDatabase();
    private final Backups backups = new Backups(url);
    private final JdbcTemplate database = new JdbcTemplate(new DriverManagerDataSource(url));

    record Sale(String shop, long amount, Instant time) {}

    record Sum(String all, long day, long amount) {}

    static class Pool {
        @Bean
        HikariDataSource dataSource(@Value("${url}") String url) {
            HikariDataSource pool = new HikariDataSource();
            pool.setJdbcUrl(url);
            pool.setMinimumIdle(0);
            pool.setMaximumPoolSize(4);
            return pool;
        }
    }

    /** A record is a day's number, and counts as a sale of 1 on that day. */
    @Spout(name = "in", topics = "${in}", eventTime = "time")
    static class Sales {
        @Read
        Sale read(String day) {
            return new Sale("shop", 1, THEN.plusSeconds(86_400L * Long.parseLong(day)));
        }
    }

    @Bolt("total")
    static class Total {
        @Input(from = "in", groupBy = "shop")
        void add(Sale sale, State<Long> total) {
            total.set(total.orElse(0L) + sale.amount());
        }
    }

    @Bolt("daily")
    @Windowed(size = "1d", lateness = "1s")
    @Publish(topic = "${out}")
    @Publish(stream = "late", topic = "${out}-late")
    static class Daily {
        @Input(from = "in", groupBy = "shop")
        void add(Sale sale, State<Long> sum) {
            sum.set(sum.orElse(0L) + sale.amount());
        }

        @WindowEnd
        Sum close(Pane<String, Long> pane) {
            return new Sum("all", (pane.end().getEpochSecond() - THEN.getEpochSecond()) / 86_400, pane.value());
        }
    }

    @Bolt("closed")
    static class Closed {
        @Input(from = "daily", groupBy = "all")
        void add(Sum sum, State<Long> total) {
            total.set(total.orElse(0L) + sum.amount());
        }
    }

    /** It refuses every sale until it is mended. */
    @Bolt("total")
    static class PickyTotal {

        private final boolean mended;

        PickyTotal(@Value("${mended}") boolean mended) {
            this.mended = mended;
        }

        @Input(from = "in", groupBy = "shop")
        void add(Sale sale, State<Long> total) {
            if (!mended) {
                throw new NonRetryableException("Not yet");
            }
            total.set(total.orElse(0L) + sale.amount());
        }
    }

    @Bolt("total")
    static class ForgetfulTotal {
        @Input(from = "in", groupBy = "shop")
        @Idempotent(retention = "1m")
        void add(Sale sale, State<Long> total) {
            total.set(total.orElse(0L) + sale.amount());
        }
    }

    @Bolt("last")
    static class Last {
        @Input(from = "in", groupBy = "shop")
        void set(Sale sale, State<Long> day) {
            day.set(Duration.between(THEN, sale.time()).toDays());
        }
    }

    /** Each sale pairs with the copies of all its day's. */
    @Bolt("pairs")
    static class Pairs {
        @Input(from = "in", groupBy = "shop")
        @Input(from = "copy", groupBy = "shop")
        @Join(within = "1h", lateness = "1s")
        Sale match(Sale sale, Sale copy) {
            return sale;
        }
    }

    @Bolt("copy")
    static class Copy {
        @Input(from = "in")
        Sale copy(Sale sale) {
            return sale;
        }
    }

    @Bolt("daily")
    @Windowed(gap = "1h", lateness = "1s")
    static class Bursts {
        @Input(from = "pairs", groupBy = "shop")
        void add(Sale sale, State<Long> sum) {
            sum.set(sum.orElse(0L) + sale.amount());
        }

        @Merge
        Long merge(Long earlier, Long later) {
            return earlier + later;
        }

        @WindowEnd
        Sum close(Pane<String, Long> pane) {
            return new Sum("all", 0, pane.value());
        }
    }

    RollbackTest() {
        app.partitions(1).with("url=" + url, "kedge.hops.partitions=2", "kedge.state.retention=5m");
        app.with("kedge.revoke-timeout=200ms");
    }

    @Test
    @Tag("slow")
    void aRestoreUnderRunningReplicasStopsThemAllAndAReplayBringsEveryTotalBack() {
        Replica first = startAll();
        Replica second = startAll();
        sell(0, 100);
        sell(1, 60);
        eventually().until(() -> stored(first, "closed", "all") == 100);
        awaitCheckpoint(160);

        // The backup is taken with a closed window's result, and sales for the running total, in hops.
        for (Replica replica : List.of(first, second)) {
            replica.operations().pause("__hop.closed");
        }
        sell(1, 40);
        sell(2, 50);
        eventually().until(() -> written("closed") >= 2 && panes() == 1);
        for (Replica replica : List.of(first, second)) {
            replica.operations().pause("__hop.total");
        }
        sell(2, 20);
        app.awaitNoLag();
        String backup = backups.take();
        for (Replica replica : List.of(first, second)) {
            replica.operations().resume("__hop.closed");
            replica.operations().resume("__hop.total");
        }
        sell(2, 30);
        sell(3, 10);
        eventually().ignoreExceptions().until(() -> stored(first, "closed", "all") == 300);
        awaitDrained("total");

        backups.restore(backup);
        String incident = awaitIncident(first);
        assertThat(awaitIncident(second)).isEqualTo(incident);
        eventually().until(() -> first.status().partitions().isEmpty());
        eventually().until(() -> second.status().partitions().isEmpty());
        sell(3, 90);
        sell(4, 1);
        steadily().until(() -> app.committed(0) == 310);

        // As in a rolling deploy, the stopped replicas are still there.
        app.with("kedge.state.rollback.replay=" + incident);
        Replica third = startAll();
        Replica fourth = startAll();
        eventually().until(() -> stored(third, "closed", "all") >= 400);
        awaitDrained("total");
        awaitDrained("closed");

        assertThat(stored(third, "total", "shop")).isEqualTo(401);
        assertThat(stored(third, "closed", "all")).isEqualTo(400);
        assertThat(app.topics.readValues(app.out))
                .containsOnly(IntStream.range(0, 4)
                        .mapToObj(day -> "{\"all\":\"all\",\"day\":" + day + ",\"amount\":100}")
                        .toArray(String[]::new));
        assertThat(app.topics.readValues(app.out + "-late")).isEmpty();
        assertThat(List.of(third, fourth)).noneMatch(replica -> status(replica).hasRolledBack());
        eventually().until(() -> count("kedge_value where kind = 'sent'") == 0);
    }

    @Test
    @Tag("slow")
    void aReplayThatIsInterruptedIsRunAgainAndAHopsBacklogDoesNotOvertakeIt() {
        String backup;
        try (Replica replica = startLast()) {
            sell(1, 1);
            awaitCheckpoint(1);
            backup = backups.take();
            sell(2, 1);
            awaitDrained("last");
        }
        try (Replica replica = startLast()) {
            replica.operations().pause("__hop.last");
            sell(3, 1);
            app.awaitNoLag();
        }
        backups.restore(backup);
        try (Replica replica = startLast()) {
            app.with("kedge.state.rollback.replay=" + awaitIncident(replica));
        }

        try (Consumer<byte[], byte[]> inTheWay = join(hop("last"), hop("last"))) {
            assertThat(inTheWay.assignment()).isNotEmpty();
            try (Replica replica = startLast()) {
                awaitTrouble(replica, "'" + hop("last") + "' still has members");
                assertThat(app.committed(0)).isOne();
            }
        }

        Replica replica = startLast();
        awaitDrained("last");
        assertThat(stored(replica, "last", "shop")).isEqualTo(3);
    }

    @Test
    @Tag("slow")
    void aRestoreWhileStoppedIsNoticedAtTheNextStartAndAnOldBackupCountsNothingTwice() {
        app.with("kedge.distributed=false");
        try (Replica replica = startTotal()) {
            sell(0, 10);
            awaitCheckpoint(10);
        }
        String checkpoint = checkpoint();
        runUntil(15);
        // The backup has marks past its checkpoint, and is restored when they are older than their retention.
        database.update("update kedge_value set value_json = ? where bolt like '%__checkpoint'", checkpoint);
        database.update("insert into kedge_settled values (?, 1, ?)", app.name + "/total", Long.MAX_VALUE);
        String backup = backups.take();
        database.update("delete from kedge_settled");
        runUntil(30);
        backups.restore(backup);
        sell(0, 5);

        app.with("kedge.state.rollback.replay=r0", "kedge.state.rollback.accept=r1");
        String incident = incidentAtStart();
        assertThat(app.committed(0)).isEqualTo(30);

        app.with("kedge.state.rollback.replay=" + incident);
        Replica replica = startTotal();
        eventually().until(() -> app.committed(0) == 35);
        assertThat(stored(replica, "total", "shop")).isEqualTo(35);
    }

    @Test
    void aRunningReplicaFindsTheLossInAnotherMembersCommit() {
        AdminCalls.await(app.topics
                .admin()
                .createPartitions(Map.of(app.in, NewPartitions.increaseTo(2)))
                .all());
        app.with("kedge.distributed=false", "kedge.state.retention=24h");
        Replica replica = startTotal();
        replica.awaitPartitions(2);

        try (Consumer<byte[], byte[]> other = join(app.group, app.in)) {
            replica.awaitPartitions(1);
            assertThat(status(replica).hasRolledBack()).isFalse();
            String token = Integer.toHexString(app.name.hashCode()) + ".1f." + System.currentTimeMillis();
            other.commitSync(Map.of(
                    other.assignment().iterator().next(), new OffsetAndMetadata(0, "kedge/1 - - store=" + token)));

            awaitIncident(replica);
            replica.awaitPartitions(0);
        }
    }

    @Test
    void anEmptiedStoreIsRefilledFromTheFirstRecord() {
        app.with("kedge.distributed=false");
        String empty = backups.take();
        runUntil(10);
        backups.restore(empty);

        app.with("kedge.state.rollback.replay=" + incidentAtStart());
        Replica replica = startTotal();

        eventually().until(() -> stored(replica, "total", "shop") == 10);
    }

    @Test
    @Tag("slow")
    void aReplayIsRefusedIfTheRecordsAreGoneAndAnAcceptedStoreStaysAccepted() {
        app.with("kedge.distributed=false");
        String empty = backups.take();
        runUntil(10);
        backups.restore(empty);
        AdminCalls.await(app.topics
                .admin()
                .deleteRecords(Map.of(new TopicPartition(app.in, 0), RecordsToDelete.beforeOffset(3)))
                .all());
        String incident = incidentAtStart();

        app.with("kedge.state.rollback.replay=" + incident);
        try (Replica replica = startTotal()) {
            awaitTrouble(replica, "no longer has the records of " + app.in + "-0");
        }
        app.with("kedge.state.rollback.replay=", "kedge.state.rollback.accept=" + incident);
        try (Replica replica = startTotal()) {
            replica.awaitPartitions(1);
        }
        app.with("kedge.state.rollback.accept=");

        assertThat(runUntil(12)).isEqualTo(2);
    }

    @Test
    @Tag("slow")
    void aReplayBringsBackAJoinsTuplesAndOpenSessions() {
        Class<?>[] beans = {Pool.class, Sales.class, Copy.class, Pairs.class, Bursts.class, Closed.class};
        String backup;
        try (Replica replica = app.start(beans)) {
            sell(0, 40);
            awaitCheckpoint(40);
            assertThat(count("kedge_entry")).isEqualTo(80);
            backup = backups.take();
            sell(0, 10);
            sell(1, 5);
            eventually().until(() -> stored(replica, "closed", "all") == 50 * 50);
        }
        backups.restore(backup);
        try (Replica replica = app.start(beans)) {
            app.with("kedge.state.rollback.replay=" + awaitIncident(replica));
        }

        Replica replica = app.start(beans);
        sell(2, 1);

        eventually().until(() -> stored(replica, "closed", "all") > 50 * 50);
        assertThat(stored(replica, "closed", "all")).isEqualTo(50 * 50 + 5 * 5);
    }

    @Test
    void deletingABoltsRowsOrResettingTheGroupWithTheStoreIsNoIncident() {
        app.with("kedge.distributed=false");
        String empty = backups.take();
        runUntil(10);
        for (String table : List.of(
                "kedge_mark_run",
                "kedge_mark_row",
                "kedge_mark_v1",
                "kedge_mark_lock",
                "kedge_value",
                "kedge_bolt",
                "kedge_settled")) {
            database.update("delete from " + table + " where bolt = ?", app.name + "/total");
        }
        assertThat(runUntil(12)).isEqualTo(2);

        backups.restore(empty);
        AdminCalls.await(app.topics
                .admin()
                .alterConsumerGroupOffsets(app.group, Map.of(new TopicPartition(app.in, 0), new OffsetAndMetadata(8)))
                .all());
        assertThat(runUntil(13)).isEqualTo(5);
    }

    @Test
    @Tag("slow")
    void aHopsDeadLettersThatWereReplayedSinceTheBackupWaitAgain() {
        app.with("mended=false");
        String backup;
        try (Replica replica = app.start(Pool.class, Sales.class, PickyTotal.class)) {
            sell(0, 3);
            awaitCheckpoint(3);
            backup = backups.take();
        }
        app.with("mended=true");
        try (Replica replica = app.start(Pool.class, Sales.class, PickyTotal.class)) {
            assertThat(replica.operations().replayDeadLetters("__hop.total")).isEqualTo(3);
            eventually().until(() -> stored(replica, "total", "shop") == 3);
            awaitDrained("total");
        }
        backups.restore(backup);
        app.with("kedge.state.rollback.replay=" + incidentAtStart());

        Replica replica = startTotal();
        replica.awaitPartitions(3);

        assertThat(replica.operations().replayDeadLetters("__hop.total")).isEqualTo(3);
        eventually().until(() -> stored(replica, "total", "shop") == 3);
    }

    @Test
    @Tag("slow")
    void aHopsDeadLetterThatWasChosenSinceTheBackupWaitsAgainThoughTheGroupsOffsetHasNotMoved() {
        app.with("mended=false");
        String backup;
        try (Replica replica = app.start(Pool.class, Sales.class, PickyTotal.class)) {
            sell(0, 3);
            awaitCheckpoint(3);
            backup = backups.take();
        }
        app.with("mended=true");
        try (Replica replica = app.start(Pool.class, Sales.class, PickyTotal.class);
                Stream<Letter> letters = replica.operations().deadLetters("__hop.total")) {
            assertThat(replica.operations()
                            .replayDeadLetters("__hop.total", letters.toList().get(2)::equals))
                    .isOne();
            eventually().until(() -> stored(replica, "total", "shop") == 1);
            awaitDrained("total");
        }
        backups.restore(backup);
        app.with("kedge.state.rollback.replay=" + incidentAtStart());

        Replica replica = startTotal();
        replica.awaitPartitions(3);

        assertThat(replica.operations().replayDeadLetters("__hop.total")).isEqualTo(3);
        eventually().until(() -> stored(replica, "total", "shop") == 3);
    }

    @Test
    void aRewindPastTheRetentionIsReportedAndOneWithinItIsNot() {
        app.with("kedge.distributed=false", "kedge.state.retention=10m");
        long old = System.currentTimeMillis() - Duration.ofMinutes(5).toMillis();
        app.topics.send(new ProducerRecord<>(app.in, 0, old, null, "0".getBytes(UTF_8)));
        sell(0, 4);
        try (Replica replica = startTotal()) {
            awaitCheckpoint(5);
            assertThat(status(replica).troubles()).isEmpty();
        }

        assertThat(troublesAfterRewindTo(0, Total.class)).isEmpty();
        assertThat(troublesAfterRewindTo(1, ForgetfulTotal.class)).isEmpty();
        assertThat(troublesAfterRewindTo(0, ForgetfulTotal.class))
                .singleElement()
                .asString()
                .contains("[" + app.in + "] again", "twice");
    }

    @Test
    void offsetsThatAreLostUnderAResetToLatestAreReported() {
        app.with("kedge.distributed=false");
        sell(0, 5);
        try (Replica replica = startTotal()) {
            awaitCheckpoint(5);
            assertThat(status(replica).troubles()).isEmpty();
        }
        AdminCalls.await(
                app.topics.admin().deleteConsumerGroups(List.of(app.group)).all());
        sell(0, 3);

        app.with("spring.kafka.consumer.auto-offset-reset=latest");

        awaitTrouble(startTotal(), "may skip records of [" + app.in + "]");
    }

    @Test
    void aTopicThatIsRecreatedUnderAReplicaIsReportedOnlyIfItsRecordsAreDatedInThePast() {
        app.with("kedge.distributed=false");
        sellBackdated(2);
        Replica replica = startTotal();
        awaitCheckpoint(2);

        app.recreate(app.in, 1);
        sell(0, 3);
        awaitCheckpoint(3);
        assertThat(stored(replica, "total", "shop")).isEqualTo(5);
        assertThat(status(replica).troubles()).noneMatch(trouble -> trouble.contains("recreated"));

        app.recreate(app.in, 1);
        sellBackdated(2);
        awaitTrouble(replica, "'" + app.in + "' was recreated");
    }

    @Test
    void aTopicThatWasRecreatedWhileNoReplicaRanIsReportedWhenItGetsSuchRecords() {
        app.with("kedge.distributed=false");
        sellBackdated(2);
        try (Replica replica = startTotal()) {
            awaitCheckpoint(2);
            assertThat(status(replica).troubles()).isEmpty();
        }
        app.recreate(app.in, 1);
        Replica replica = startTotal();
        awaitCheckpoint(0);

        sellBackdated(2);

        awaitTrouble(replica, "'" + app.in + "' was recreated");
    }

    @Spout(name = "renamed", topics = "${in}")
    static class RenamedSales extends Sales {}

    @Bolt("total")
    static class TotalOfRenamed {
        @Input(from = "renamed", groupBy = "shop")
        void add(Sale sale, State<Long> total) {
            total.set(total.orElse(0L) + sale.amount());
        }
    }

    @Test
    void aSpoutThatReadsItsTopicAgainUnderANewNameIsReported() {
        app.with("kedge.distributed=false");
        sell(0, 5);
        try (Replica replica = startTotal()) {
            awaitCheckpoint(5);
            assertThat(status(replica).troubles()).isEmpty();
        }

        awaitTrouble(app.start(Pool.class, RenamedSales.class, TotalOfRenamed.class), "that 'in' has read");
    }

    @Test
    @Tag("slow")
    void aReplayAfterARollbackUndoesTheRewindOfAResetThatTheStoreHasLost() {
        String backup;
        try (Replica replica = startTotal()) {
            sell(0, 10);
            awaitCheckpoint(10);
            backup = backups.take();
            sell(0, 5);
            eventually().until(() -> app.committed(0) == 15 && stored(replica, "total", "shop") == 15);
            awaitDrained("total");
        }
        Subscription spout = new Subscription("in", 1, List.of(app.in), app.group, null, false, Map.of());
        Rewinds rewinds = new GroupRewinds(any -> app.topics.admin(), name -> spout);
        rewinds.rewind(rewinds.plan("in", Instant.EPOCH), 7);
        assertThat(app.committed(0)).isZero();

        backups.restore(backup);
        app.with("kedge.state.rollback.replay=" + incidentAtStart());
        Replica replica = startTotal();
        eventually().until(() -> app.committed(0) == 15);
        awaitDrained("total");

        assertThat(stored(replica, "total", "shop")).isEqualTo(15);
    }

    private void sellBackdated(int count) {
        long then =
                Instant.now().truncatedTo(ChronoUnit.DAYS).minusSeconds(3_600).toEpochMilli();
        for (int i = 0; i < count; i++) {
            app.topics.send(new ProducerRecord<>(app.in, 0, then, null, "0".getBytes(UTF_8)));
        }
    }

    private List<String> troublesAfterRewindTo(long offset, Class<?> bolt) {
        AdminCalls.await(app.topics
                .admin()
                .alterConsumerGroupOffsets(
                        app.group, Map.of(new TopicPartition(app.in, 0), new OffsetAndMetadata(offset)))
                .all());
        try (Replica replica = app.start(Pool.class, Sales.class, bolt)) {
            eventually().until(() -> app.committed(0) == 5);
            awaitCheckpoint(5);
            return status(replica).troubles();
        }
    }

    /** A member that is not Kedge, once it has partitions. */
    private static Consumer<byte[], byte[]> join(String group, String topic) {
        Map<String, Object> config = Map.of(
                "bootstrap.servers",
                KafkaBroker.shared().bootstrapServers(),
                "group.id",
                group,
                "enable.auto.commit",
                false);
        Consumer<byte[], byte[]> member =
                new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        member.subscribe(List.of(topic));
        eventually().pollInSameThread().until(() -> {
            member.poll(Duration.ofMillis(50));
            return !member.assignment().isEmpty();
        });
        return member;
    }

    private Replica startAll() {
        return app.start(Pool.class, Sales.class, Total.class, Daily.class, Closed.class);
    }

    private Replica startLast() {
        return app.start(Pool.class, Sales.class, Last.class);
    }

    private Replica startTotal() {
        return app.start(Pool.class, Sales.class, Total.class);
    }

    /** Fills the topic up to an offset, runs a replica until it is there, and returns the total. */
    private long runUntil(int offset) {
        sell(0, offset - app.topics.endOffsets(app.in).get(0).intValue());
        try (Replica replica = startTotal()) {
            eventually().until(() -> app.committed(0) == offset);
            return stored(replica, "total", "shop");
        }
    }

    private void sell(int day, int count) {
        app.send(0, IntStream.range(0, count).mapToObj(i -> "" + day).toList());
    }

    private String incidentAtStart() {
        try (Replica replica = startTotal()) {
            String incident = awaitIncident(replica);
            steadily().until(() -> replica.status().partitions().isEmpty());
            return incident;
        }
    }

    private static String awaitIncident(Replica replica) {
        eventually().until(() -> status(replica).hasRolledBack());
        Matcher matcher = INCIDENT.matcher(status(replica).troubles().toString());
        assertThat(matcher.find()).isTrue();
        return matcher.group(1);
    }

    private static void awaitTrouble(Replica replica, String words) {
        eventually().untilAsserted(() -> assertThat(status(replica).troubles()).anyMatch(each -> each.contains(words)));
    }

    private void awaitCheckpoint(long offset) {
        eventually().ignoreExceptions().until(() -> checkpoint().contains("\"offset\":" + offset + ","));
    }

    private String checkpoint() {
        return database.queryForObject(
                "select value_json from kedge_value where bolt like '%__checkpoint'", String.class);
    }

    private long panes() {
        return count("kedge_value where kind = 'pane'");
    }

    private long count(String rows) {
        return database.queryForObject("select count(*) from " + rows, Long.class);
    }

    private static StoreStatus status(Replica replica) {
        return replica.context().getBean(StoreStatus.class);
    }

    private static long stored(Replica replica, String bolt, String key) {
        return replica.context()
                .getBean(StateStore.class)
                .get(bolt, key, Long.class)
                .orElse(0L);
    }
}
