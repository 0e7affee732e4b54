package dev.kedge.internal.state.change;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Bolt;
import dev.kedge.Idempotent;
import dev.kedge.Input;
import dev.kedge.Output;
import dev.kedge.Pane;
import dev.kedge.Publish;
import dev.kedge.State;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.internal.state.Cluster.Replica;
import dev.kedge.internal.state.Shop.Order;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.StateRow;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ShapeChangeTest extends Releases {

    @Bolt("account")
    static class Account {
        @Input(from = "${from:orders}", groupBy = "${key:merchantId}")
        void add(Order order, State<Long> total) {
            total.set(total.orElse(0L) + order.amount());
        }
    }

    @Bolt("pass")
    static class Pass {
        @Input(from = "orders", groupBy = "${passKey:merchantId}")
        Order pass(Order order) {
            return order;
        }
    }

    @Bolt("account")
    static class Inheriting {
        @Input(from = "pass")
        void add(Order order, State<Long> total) {
            total.set(total.orElse(0L) + order.amount());
        }
    }

    record Numbered(long merchantId) {}

    @Bolt("pass")
    static class Numbering {
        @Input(from = "orders", groupBy = "merchantId")
        Numbered pass(Order order) {
            return new Numbered(1);
        }
    }

    @Bolt("account")
    static class ByNumber {
        @Input(from = "pass", groupBy = "merchantId")
        void add(Numbered order, State<Long> total) {}
    }

    @Bolt("mail")
    @Publish(topic = "sent")
    static class Mail {
        @Input(from = "orders")
        @Idempotent(value = "${businessKey:orderId}", retention = "10m")
        String send(Order order) {
            return "first " + order.orderId();
        }
    }

    @Bolt("mail")
    @Publish(topic = "sent")
    static class Post {
        @Input(from = "orders")
        @Idempotent(value = "orderId", retention = "10m")
        String post(Order order) {
            return "second " + order.orderId();
        }
    }

    @Bolt("mail")
    @Publish(topic = "sent")
    static class NamedPost {
        @Input(from = "orders")
        @Idempotent(value = "orderId", name = "send")
        String post(Order order) {
            return "second " + order.orderId();
        }
    }

    @Bolt("mail")
    @Publish(stream = "letters", topic = "sent")
    static class Letters {
        @Input(from = "orders")
        @Idempotent(value = "orderId", retention = "10m")
        @Output("letters")
        String send(Order order) {
            return "second " + order.orderId();
        }
    }

    private void runWithAnOrder(Class<?>... bolts) {
        Replica replica = start(bolts);
        order(0);
        stop(replica);
    }

    @Test
    void anUnchangedTopologySaysNothingAndWritesNothing() {
        runWithAnOrder(Account.class, Mail.class);
        StateRow before = record();

        Replica second = start(Account.class, Mail.class);
        order(1);
        cluster.runFor(60);

        assertThat(troubles(second)).isEmpty();
        assertThat(record()).isEqualTo(before);
    }

    @Test
    void anInsertedBoltThatPassesTheKeyOnIsNoChangeButAnotherKeyThereIs() {
        runWithAnOrder(Account.class);
        Replica second = start(Pass.class, Inheriting.class);
        assertThat(troubles(second)).isEmpty();
        stop(second);

        cluster.with("passKey=orderId");
        assertThat(troubles(start(Pass.class, Inheriting.class)))
                .singleElement()
                .asString()
                .contains("keyed by orderId (text), and has been keyed by merchantId (text)");
    }

    @Test
    void anotherKeyTypeIsReported() {
        runWithAnOrder(Account.class);

        assertThat(troubles(start(Numbering.class, ByNumber.class)))
                .singleElement()
                .asString()
                .contains("keyed by merchantId (whole number), and has been keyed by merchantId (text)");
    }

    @Test
    void anotherKeyIsReportedThroughRestartsUntilItIsAccepted() {
        runWithAnOrder(Account.class);
        cluster.with("key=orderId");
        runWithAnOrder(Account.class);
        cluster.runFor(3_600);

        Replica one = start(Account.class);
        cluster.runFor(120);
        assertThat(troubles(one)).singleElement().asString().contains("each key starts from nothing");

        cluster.with(setting("accept", troubles(one).get(0)));
        assertThat(troubles(start(Account.class))).isEmpty();
        cluster.runFor(20);
        assertThat(troubles(one)).isEmpty();
        assertThat(record().value()).doesNotContain("merchantId");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void goingBackIsReportedOnlyIfTheOtherKeyTookTuples(boolean took) {
        runWithAnOrder(Account.class);
        cluster.with("key=orderId");
        Replica mistaken = start(Account.class);
        order(took ? new int[] {1} : new int[0]);
        mistaken.kill();
        cluster.with("key=merchantId");

        assertThat(troubles(start(Account.class))).hasSize(took ? 1 : 0);
    }

    @Test
    void aRenamedIdempotentMethodIsReportedForAsLongAsItsKeysWouldHaveLasted() {
        runWithAnOrder(Mail.class);

        Replica second = start(Post.class);
        cluster.runFor(590);
        assertThat(troubles(second))
                .singleElement()
                .asString()
                .contains("takes effect again", "@Idempotent(name = \"send\")");
        cluster.runFor(20);
        assertThat(troubles(second)).isEmpty();
    }

    @Test
    void aRenamedIdempotentMethodKeepsItsKeysUnderItsEarlierName() {
        runWithAnOrder(Mail.class);

        Replica second = start(NamedPost.class);
        order(0, 1);

        assertThat(cluster.published("sent", String.class)).containsExactly("first o0", "second o1");
        assertThat(troubles(second)).isEmpty();
    }

    @Test
    void anotherBusinessKeyIsReported() {
        runWithAnOrder(Mail.class);
        cluster.with("businessKey=merchantId");

        assertThat(troubles(start(Mail.class)))
                .singleElement()
                .asString()
                .contains("knows a tuple by merchantId (text)", "has known it by orderId (text)")
                .doesNotContain("renamed");
    }

    @Test
    void aRenamedStreamIsReportedAtStartUpAndWhenAnEmitIsLeftOut() {
        runWithAnOrder(Mail.class);

        Replica second = start(Letters.class);
        assertThat(troubles(second)).singleElement().asString().contains("no longer has the streams [default]");
        cluster.topic("orders").rewind();
        cluster.runFor(2);
        assertThat(troubles(second))
                .hasSize(2)
                .anyMatch(each -> each.contains("on the stream 'default' was not sent again"));
    }

    record Totals(long sum) {}

    @Bolt(name = "sales", formerly = "gmv")
    @Windowed(size = "${size:1m}")
    @Publish(topic = "sales")
    static class Golden {
        @Input(
                from = "orders",
                groupBy = {"merchantId", "amount"})
        @Idempotent("orderId")
        void add(Order order, State<Totals> totals) {
            totals.set(new Totals(order.amount()));
        }

        @WindowEnd
        String close(Pane<Object, Totals> pane) {
            return "";
        }
    }

    @Test
    void theRecordOfTheTopologyIsItsGoldenSample() {
        runWithAnOrder(Golden.class);
        String shape = """
                {"window":{"size":%1$d,"slide":%1$d},"inputs":{"orders:default":{"keys":["merchantId (text) and amount (whole number)"],\
                "handler":"add","businessKey":"orderId (text)"}},"streams":["default"],"fields":["Totals.sum"],"retention":86400000}""";
        assertThat(record())
                .isEqualTo(new StateRow(
                        UUID.fromString("31df6881-d900-3981-8595-6546d728d8e3"),
                        0,
                        "{\"list\":[\"__topology\"]}",
                        "{\"version\":1,\"bolts\":{\"gmv\":{\"uses\":[{\"shape\":{\"window\":{\"size\":60000,\"slide\":60000},\"inputs\":{\"orders:default\":{\"keys\":[\"merchantId (text) and amount (whole number)\"],\"handler\":\"add\",\"businessKey\":\"orderId (text)\"}},\"streams\":[\"default\"],\"fields\":[\"Totals.sum\"],\"retention\":86400000},\"left\":null}],\"lostFields\":[]}}}",
                        0,
                        StateRow.NEVER));

        cluster.with("size=5m");
        start(Golden.class);
        assertThat(record().value()).isEqualTo("""
                {"version":1,"bolts":{"gmv":{"uses":[\
                {"shape":%s,"left":{"at":1893456002000,"values":true,"marks":true,"counted":1893452460000}},\
                {"shape":%s,"left":{"at":1893456002000,"values":false,"marks":false,"counted":-9223372036854775808}}\
                ],"lostFields":[]}}}""".formatted(shape.formatted(60_000), shape.formatted(300_000)));
    }

    @Test
    void aLaterReleasesRecordIsLeftAloneAndADamagedOneIsReplaced() {
        runWithAnOrder(Account.class);
        StateRow sound = record();
        Namespace parked = new Namespace("shop/", Namespace.Kind.PARKED);
        cluster.store.put(parked, new StateRow(sound.id(), 0, sound.key(), "{\"version\":2}", 0, sound.due()));

        Replica second = start(Account.class);
        assertThat(troubles(second)).singleElement().asString().contains("A later release of Kedge");
        assertThat(record().value()).isEqualTo("{\"version\":2}");

        cluster.store.put(
                parked,
                new StateRow(sound.id(), 0, sound.key(), "{\"version\":1,\"bolts\":{\"account\":{}}}", 0, sound.due()));
        cluster.runFor(6);
        assertThat(troubles(second)).isEmpty();
        assertThat(record().value()).isEqualTo(sound.value());
    }

    @Test
    void aReplicaThatLosesTheRaceForTheRecordComparesAgain() {
        runWithAnOrder(Account.class);
        StateRow byMerchant = record();
        cluster.store.delete(List.of(byMerchant.id()));
        cluster.fault = (replica, call) -> {
            if (call.getMethod().getName().equals("replace")
                    && cluster.store.find(byMerchant.id()).isEmpty()) {
                cluster.store.put(new Namespace("shop/", Namespace.Kind.PARKED), byMerchant);
            }
            return call.proceed();
        };
        cluster.with("key=orderId");

        assertThat(troubles(start(Account.class))).singleElement().asString().contains("has been keyed by merchantId");
    }

    @Test
    void aResetEndsTheWarningOfAnotherKey() {
        runWithAnOrder(Account.class);
        cluster.with("key=orderId");
        Replica second = start(Account.class);
        assertThat(troubles(second)).hasSize(1);

        reset(second, "account");

        assertThat(troubles(second)).isEmpty();
        assertThat(record().value()).contains("\"account@1\"").doesNotContain("merchantId");
    }
}
