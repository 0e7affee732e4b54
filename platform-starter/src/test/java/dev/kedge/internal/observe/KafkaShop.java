package dev.kedge.internal.observe;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.NonRetryableException;
import dev.kedge.Pane;
import dev.kedge.Read;
import dev.kedge.RetryLaterException;
import dev.kedge.Spout;
import dev.kedge.State;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.testbed.KafkaBroker;
import dev.kedge.testbed.PostgresServer;
import dev.kedge.testbed.Topics;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.springframework.boot.builder.SpringApplicationBuilder;
import tools.jackson.databind.json.JsonMapper;

/** orders -> check -> total and gmv, on a broker and PostgreSQL, with a bug in check until a test mends it. */
final class KafkaShop {

    static final String WRITABLE = "management.endpoint.topology.access=unrestricted";
    static final String SHOWN = "management.endpoint.topology.show-values=always";

    /** An order of this amount fails until the bug is mended. */
    static final long REFUSED = 13;

    /** An order of this amount is retried without end. */
    static final long STUCK = 99;

    final Topics topics = KafkaBroker.shared().topics();
    final String name = Topics.uniqueName("shop");
    final String orders = topics.create(name + "-orders", 2);
    final AtomicBoolean mended = new AtomicBoolean();

    private final String database = PostgresServer.shared().newDatabase();

    private final Class<?>[] more;

    /** @param more components of a test's own */
    KafkaShop(Class<?>... more) {
        this.more = more;
    }

    record Order(String merchant, long amount) {}

    @Spout(name = "orders", topics = "${kedge.name}-orders")
    static class Orders {
        @Read
        Order read(Order order) {
            return order;
        }
    }

    @Bolt("check")
    static class Check {
        private final AtomicBoolean mended;

        Check(AtomicBoolean mended) {
            this.mended = mended;
        }

        @Input(from = "orders")
        Order check(Order order) {
            if (order.amount() == STUCK) {
                throw new RetryLaterException("The bank is closed");
            }
            if (order.amount() == REFUSED && !mended.get()) {
                throw new NonRetryableException("No credit for " + order.merchant());
            }
            return order;
        }
    }

    @Bolt("total")
    static class Total {
        @Input(from = "check", groupBy = "merchant")
        void add(Order order, State<Long> total) {
            total.set(total.orElse(0L) + order.amount());
        }
    }

    @Bolt("gmv")
    @Windowed(size = "1d", lateness = "1d")
    static class Gmv {
        @Input(from = "check", groupBy = "merchant")
        void add(Order order, State<Long> total) {
            total.set(total.orElse(0L) + order.amount());
        }

        @WindowEnd
        void close(Pane<String, Long> pane) {}
    }

    WebApp replica(String... properties) {
        return WebApp.start(
                "servlet",
                new SpringApplicationBuilder(Orders.class, Check.class, Total.class, Gmv.class, WebApp.Open.class)
                        .sources(more)
                        .initializers(context -> context.getBeanFactory().registerSingleton("mended", mended)),
                Stream.concat(
                                Stream.of(
                                        "kedge.name=" + name,
                                        "kedge.commit-interval=50ms",
                                        "kedge.shutdown-timeout=2s",
                                        "kedge.hops.partitions=2",
                                        "spring.kafka.bootstrap-servers="
                                                + KafkaBroker.shared().bootstrapServers(),
                                        "spring.datasource.url=" + database),
                                Stream.of(properties))
                        .toArray(String[]::new));
    }

    /** One order of each amount, under the merchant as the record's key. */
    void send(String merchant, long... amounts) {
        for (long amount : amounts) {
            topics.sendAll(List.of(Topics.record(
                    orders, merchant, JsonMapper.shared().writeValueAsString(new Order(merchant, amount)))));
        }
    }
}
