package dev.kedge.benchmark.kedge;

import dev.kedge.Batch;
import dev.kedge.Bolt;
import dev.kedge.Idempotent;
import dev.kedge.Input;
import dev.kedge.Pane;
import dev.kedge.Read;
import dev.kedge.Spout;
import dev.kedge.State;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.benchmark.job.Order;
import dev.kedge.benchmark.job.Total;
import dev.kedge.benchmark.job.TotalsTable;
import dev.kedge.benchmark.job.WindowSums;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;
import org.springframework.jdbc.core.JdbcTemplate;

/** orders → sum (2, by merchant and minute, each order once) → save */
final class WindowSumsTopology {

    private WindowSumsTopology() {}

    static Class<?>[] of(String contender) {
        return contender.equals("soak")
                ? new Class<?>[] {
                    Orders.class, Mishaps.Throwing.class, Mishaps.Forgetting.class, Sum.class, Save.class, Vitals.class
                }
                : new Class<?>[] {Orders.class, Sum.class, Save.class};
    }

    @Spout(name = "orders", topics = "${benchmark.topic}", eventTime = "time")
    static class Orders {
        @Read
        Order read(Order order) {
            return order;
        }
    }

    @Bolt(name = "sum", parallelism = 2)
    @Windowed(size = "1m", lateness = "30s")
    record Sum(WindowSums job) {
        @Input(from = "${benchmark.sum-from:orders}", groupBy = "merchantId")
        @Idempotent("orderId")
        void add(Order order, State<Long> total) {
            total.set(total.orElse(0L) + order.amount());
            job.added();
        }

        @WindowEnd
        Total close(Pane<String, Long> pane) {
            return new Total(Order.paneOf(pane.key(), pane.start().toEpochMilli()), pane.value());
        }
    }

    @Bolt("save")
    static class Save {
        private final JdbcTemplate jdbc;
        private final String insert;

        Save(DataSource database, WindowSums job) throws SQLException {
            this.jdbc = new JdbcTemplate(database);
            TotalsTable.create(database, job);
            try (Connection connection = database.getConnection()) {
                this.insert = connection.getMetaData().getDatabaseProductName().equals("PostgreSQL")
                        ? "insert into totals values (?, ?) on conflict do nothing"
                        : "insert ignore into totals values (?, ?)";
            }
        }

        @Input(from = "sum")
        @Batch
        void save(List<Total> totals) {
            jdbc.batchUpdate(
                    insert,
                    totals.stream()
                            .map(total -> new Object[] {total.pane(), total.total()})
                            .toList());
        }
    }
}
