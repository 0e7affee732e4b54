package dev.kedge.benchmark.runner;

import dev.kedge.benchmark.job.nexmark.Auction;
import dev.kedge.benchmark.job.nexmark.Bid;
import dev.kedge.benchmark.job.nexmark.Event;
import dev.kedge.benchmark.job.nexmark.Generator;
import dev.kedge.benchmark.job.nexmark.Person;
import dev.kedge.benchmark.job.nexmark.Query;
import dev.kedge.benchmark.job.nexmark.SideInput;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.postgresql.PGConnection;
import org.postgresql.copy.PGCopyOutputStream;

/** Works out Nexmark's right answers by batch SQL, in a PostgreSQL database that holds all the events. */
final class Judge {

    private static final String SCHEMA = """
            create unlogged table person (id bigint, name text, emailAddress text, creditCard text, city text,
              state text, dateTime bigint, extra text);
            create unlogged table auction (id bigint, itemName text, description text, initialBid bigint,
              reserve bigint, dateTime bigint, expires bigint, seller bigint, category bigint, extra text);
            create unlogged table bid (auction bigint, bidder bigint, price bigint, channel text, url text,
              dateTime bigint, extra text);
            create unlogged table side_input (key bigint, label text);
            create view sale as
              select id, seller, category, auction.dateTime, expires, max(price) as price
              from auction join bid on bid.auction = id and bid.dateTime between auction.dateTime and expires
              group by id, seller, category, auction.dateTime, expires;
            create view banded_bid as
              select *, date '1970-01-01' + (dateTime / 86400000)::int as day,
                width_bucket(price, array[10000, 1000000]::bigint[]) as band
              from bid;
            """;

    private final String jdbcUrl;

    /** @param jdbcUrl of an empty database */
    Judge(String jdbcUrl, Generator generator) {
        this.jdbcUrl = jdbcUrl;
        try (Connection connection = DriverManager.getConnection(jdbcUrl);
                Statement statement = connection.createStatement()) {
            statement.execute(SCHEMA);
            load(generator);
            // Now, so that the server has nothing left to do while an engine is timed.
            statement.execute("vacuum analyze");
        } catch (SQLException | IOException e) {
            throw new IllegalStateException("Cannot load the events into PostgreSQL", e);
        }
    }

    /** Where a query leaves ties open, the table has every row that may stand for a key. */
    Table answerTo(Query query) {
        try (Connection connection = DriverManager.getConnection(jdbcUrl);
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            // The planner takes a join with a view for a few rows, and would loop over all bids for each.
            statement.execute("set work_mem = '256MB'; set jit = off; set enable_nestloop = off");
            statement.setFetchSize(10_000);
            try (ResultSet rows = statement.executeQuery(query.sqlBeside(Judge.class))) {
                return read(rows, query);
            }
        } catch (SQLException e) {
            throw new IllegalStateException("PostgreSQL cannot answer " + query.id() + ": " + e.getMessage(), e);
        }
    }

    private static Table read(ResultSet rows, Query query) throws SQLException {
        List<String> columns = new ArrayList<>();
        for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
            columns.add(rows.getMetaData().getColumnLabel(column));
        }
        Table table = new Table(columns, query.key());
        String[] cells = new String[columns.size()];
        while (rows.next()) {
            for (int i = 0; i < cells.length; i++) {
                cells[i] = rows.getString(i + 1);
            }
            table.add(Arrays.asList(cells));
        }
        if (table.rowsByKey().isEmpty()) {
            throw new IllegalStateException(
                    query.id() + " has no results on these events, so nothing would be checked");
        }
        return table;
    }

    private void load(Generator generator) throws SQLException, IOException {
        try (Copy people = new Copy("person");
                Copy auctions = new Copy("auction");
                Copy bids = new Copy("bid");
                Copy sideInput = new Copy("side_input")) {
            for (long number = 0; number < generator.events(); number++) {
                Event event = generator.event(number);
                Person p = event.person();
                Auction a = event.auction();
                Bid b = event.bid();
                if (p != null) {
                    people.add(
                            p.id(),
                            p.name(),
                            p.emailAddress(),
                            p.creditCard(),
                            p.city(),
                            p.state(),
                            p.dateTime(),
                            p.extra());
                } else if (a != null) {
                    auctions.add(
                            a.id(),
                            a.itemName(),
                            a.description(),
                            a.initialBid(),
                            a.reserve(),
                            a.dateTime(),
                            a.expires(),
                            a.seller(),
                            a.category(),
                            a.extra());
                } else if (b != null) {
                    bids.add(b.auction(), b.bidder(), b.price(), b.channel(), b.url(), b.dateTime(), b.extra());
                }
            }
            for (Map.Entry<Long, String> row : SideInput.load().entrySet()) {
                sideInput.add(row.getKey(), row.getValue());
            }
        }
    }

    /** Fills one table, with text that needs no escapes. */
    private final class Copy implements AutoCloseable {

        private final Connection connection = DriverManager.getConnection(jdbcUrl);
        private final PGCopyOutputStream rows;

        Copy(String table) throws SQLException {
            rows = new PGCopyOutputStream(connection.unwrap(PGConnection.class), "copy " + table + " from stdin");
        }

        void add(Object... cells) throws IOException {
            StringJoiner row = new StringJoiner("\t", "", "\n");
            for (Object cell : cells) {
                row.add(cell.toString());
            }
            rows.write(row.toString().getBytes(StandardCharsets.UTF_8));
        }

        @Override
        public void close() throws SQLException, IOException {
            try (connection) {
                rows.close();
            }
        }
    }
}
