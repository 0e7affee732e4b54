package dev.kedge.benchmark.flink;

import dev.kedge.benchmark.job.nexmark.Query;
import dev.kedge.benchmark.job.nexmark.Run;
import dev.kedge.benchmark.job.nexmark.SideInput;
import dev.kedge.benchmark.job.nexmark.StartGate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.StatementSet;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.types.DataType;
import org.jspecify.annotations.Nullable;

/** The topics as Flink's tables, and the views and functions that the queries' files use. */
record NexmarkTables(TableEnvironment tables, Run run) {

    private static final Schema EVENT = Schema.newBuilder()
            .column("person", """
                    row<id bigint, name string, emailAddress string, creditCard string, city string, state string,
                      `dateTime` bigint, extra string>""")
            .column("auction", """
                    row<id bigint, itemName string, description string, initialBid bigint, reserve bigint,
                      `dateTime` bigint, expires bigint, seller bigint, category bigint, extra string>""")
            .column("bid", """
                    row<auction bigint, bidder bigint, price bigint, channel string, url string, `dateTime` bigint,
                      extra string>""")
            .columnByMetadata("ts", DataTypes.TIMESTAMP_LTZ(3), "timestamp")
            .watermark("ts", "ts - interval '4' second")
            .build();

    private static final List<String> VIEWS = List.of(
            "create view person as select e.person.*, ts from events e where e.person is not null",
            "create view auction as select e.auction.*, ts from events e where e.auction is not null",
            "create view bid as select e.bid.*, ts from events e where e.bid is not null",
            """
            create view timely_bid as
            select id, itemName, description, initialBid, reserve, auction.`dateTime`, expires, seller, category,
              auction.extra, bidder, price, bid.`dateTime` as bidTime, bid.extra as bidExtra
            from auction join bid on bid.auction = id and bid.`dateTime` between auction.`dateTime` and expires""",
            """
            create view banded_bid as
            select auction, bidder, price, cast(ts as date) as `day`,
              price < 10000 as low, price between 10000 and 999999 as middle, price >= 1000000 as high
            from bid""");

    StatementSet inserts() {
        tables.createTemporaryTable("events", events());
        tables.createTemporarySystemFunction("millis", Millis.class);
        tables.createTemporarySystemFunction("side_input", Lookup.class);
        VIEWS.forEach(tables::executeSql);
        StatementSet inserts = tables.createStatementSet();
        for (Query query : run.queries()) {
            Table answer = tables.sqlQuery(query.sqlBeside(NexmarkTables.class));
            inserts.add(answer.insertInto(results(query, answer)));
        }
        return inserts;
    }

    private TableDescriptor events() {
        TableDescriptor.Builder events = TableDescriptor.forConnector("kafka")
                .schema(EVENT)
                .format("json")
                .option("topic", run.servers().topic())
                .option("scan.startup.mode", "earliest-offset")
                .option("scan.bounded.mode", "latest-offset")
                .option("properties.group.id", run.servers().group())
                .option("properties.interceptor.classes", StartGate.class.getName());
        run.servers().consumerConfig().forEach((name, value) -> events.option("properties." + name, value.toString()));
        return events.build();
    }

    /** Written at least once, as Kedge's are, so no result waits for a checkpoint. */
    private TableDescriptor results(Query query, Table answer) {
        boolean keyed = !query.key().isEmpty();
        Schema.Builder schema = Schema.newBuilder();
        answer.getResolvedSchema().getColumns().forEach(column -> {
            DataType type = column.getDataType();
            schema.column(column.getName(), query.key().contains(column.getName()) ? type.notNull() : type);
        });
        TableDescriptor.Builder results = TableDescriptor.forConnector(keyed ? "upsert-kafka" : "kafka")
                .option("topic", run.resultsTopic(query))
                .option("value.format", "json")
                .option("sink.delivery-guarantee", "at-least-once")
                .option("properties.bootstrap.servers", run.servers().kafka())
                .option("properties.batch.size", Integer.toString(256 << 10))
                .option("properties.linger.ms", "50");
        if (keyed) {
            schema.primaryKey(query.key());
            results.option("key.format", "json");
        }
        return results.schema(schema.build()).build();
    }

    /** A window's bound in milliseconds of the epoch, as every other time is. */
    public static final class Millis extends ScalarFunction {

        private static final long serialVersionUID = 1;

        public long eval(LocalDateTime time) {
            return time.toInstant(ZoneOffset.UTC).toEpochMilli();
        }
    }

    /** A lookup in memory, as Kedge's query has. */
    public static final class Lookup extends ScalarFunction {

        private static final long serialVersionUID = 1;
        private static final Map<Long, String> LABELS = SideInput.load();

        public @Nullable String eval(Long key) {
            return LABELS.get(key);
        }
    }
}
