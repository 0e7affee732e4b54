package dev.kedge.benchmark.peers;

import dev.kedge.benchmark.job.Job;
import dev.kedge.benchmark.job.Order;
import dev.kedge.benchmark.job.OrderSums;
import dev.kedge.benchmark.job.SlowCalls;
import dev.kedge.benchmark.job.Totals;
import dev.kedge.benchmark.job.TotalsTable;
import dev.kedge.benchmark.job.Trial;
import dev.kedge.benchmark.job.WindowSums;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.transaction.support.TransactionTemplate;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/** A Spring Boot application with one {@code @KafkaListener}. */
@Configuration(proxyBeanMethods = false)
@EnableAutoConfiguration
final class Listeners {

    private Listeners() {}

    static void start(Trial trial, Job job) {
        Map<String, Object> properties = new HashMap<>();
        trial.servers()
                .consumerConfig()
                .forEach((name, value) -> properties.put("spring.kafka.consumer.properties." + name, value));
        properties.put("spring.kafka.consumer.group-id", trial.servers().group());
        properties.putAll(trial.properties());
        Class<?> listener = switch (trial.job()) {
            case ORDER_SUMS -> Summing.class;
            case SLOW_CALLS -> Calling.class;
            case WINDOW_SUMS -> Upserting.class;
            default -> throw new IllegalArgumentException("No listener runs " + trial.job());
        };
        new SpringApplicationBuilder(Listeners.class, listener)
                .properties(properties)
                .initializers(context -> context.getBeanFactory().registerSingleton("job", job))
                .registerShutdownHook(false)
                .run();
    }

    static class Summing {
        private final ThreadLocal<Totals.Part> sums;

        @SuppressWarnings("ThreadLocalUsage") // There is one listener.
        Summing(OrderSums job) {
            this.sums = ThreadLocal.withInitial(job.partialSums()::newPart);
        }

        @KafkaListener(topics = "${benchmark.topic}", batch = "true")
        void add(List<String> lines) {
            Totals.Part own = sums.get();
            lines.forEach(line -> OrderSums.add(line, own));
        }
    }

    record Calling(SlowCalls job) {
        @KafkaListener(topics = "${benchmark.topic}")
        void call(String request) {
            job.call(request);
        }
    }

    /** Exact sums as they are usually written by hand: one transaction for each record. */
    static class Upserting {
        private final ObjectReader orders = new JsonMapper().readerFor(Order.class);
        private final JdbcTemplate jdbc;
        private final TransactionTemplate transactions;
        private final WindowSums job;

        Upserting(DataSource database, TransactionTemplate transactions, WindowSums job) throws SQLException {
            this.jdbc = new JdbcTemplate(database);
            this.transactions = transactions;
            this.job = job;
            TotalsTable.create(database, job);
            jdbc.execute("create table seen (order_id text primary key)");
        }

        @KafkaListener(topics = "${benchmark.topic}")
        void add(String json) {
            Order order = orders.readValue(json);
            transactions.executeWithoutResult(transaction -> {
                if (jdbc.update("insert into seen values (?) on conflict do nothing", order.orderId()) == 1) {
                    jdbc.update(
                            "insert into totals values (?, ?)"
                                    + " on conflict (pane) do update set total = totals.total + excluded.total",
                            order.pane(),
                            order.amount());
                    job.added();
                }
            });
        }
    }
}
