package dev.kedge.internal.kafka;

import static dev.kedge.internal.kafka.App.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.StringValue;
import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Pane;
import dev.kedge.Read;
import dev.kedge.Spout;
import dev.kedge.State;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.avro.v1.Account;
import dev.kedge.internal.codec.Samples;
import dev.kedge.internal.kafka.App.Replica;
import java.util.BitSet;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;

/** Avro, Protobuf and an application's codec on a broker: through a hop, a window, and the dead letters of both. */
class SchemaHopTest extends WithHops {

    record Sale(StringValue shop, Account account, BitSet flags) {}

    @Spout(name = "in", topics = "${in}")
    static class Sales {
        @Read
        Sale read(String owner) {
            return new Sale(StringValue.of("shop"), new Account(owner, 5L, null), BitSet.valueOf(new long[] {2}));
        }
    }

    @Bolt("check")
    record Check(Probe probe) {
        @Input(from = "in", groupBy = "shop")
        void take(Sale sale) {
            probe.action.accept(sale.account().getOwner().toString());
        }
    }

    @Bolt("sum")
    @Windowed(size = "1s")
    record Sum(Probe probe) {
        @Input(from = "in", groupBy = "shop")
        void add(Sale sale, State<Account> state) {
            state.set(sale.account());
        }

        @WindowEnd
        void end(Pane<StringValue, Account> pane) {
            probe.action.accept(pane.key().getValue() + " " + pane.value().getTotal());
        }
    }

    @Test
    void theirLettersAreLegibleAndCanBeReplayed() {
        Samples.trustAvroClasses();
        app.with("kedge.state.store=memory", "kedge.idle-timeout=200ms", "kedge.hops.partitions=1")
                .partitions(1)
                .send(0, "ann");
        Replica replica =
                app.start(Probe.rejecting(any -> true), Sales.class, Check.class, Sum.class, Samples.Bits.class);
        String account = "{\"owner\":\"ann\",\"total\":5,\"note\":null}";

        ConsumerRecord<byte[], byte[]> ofHop = awaitLetters("check", 1).get(0);
        ConsumerRecord<byte[], byte[]> ofPane = awaitLetters("sum", 1).get(0);
        assertThat(ofHop.key()).asString(UTF_8).isEqualTo("{\"value\":\"shop\"}");
        assertThat(ofHop.value()).asString(UTF_8).startsWith("{\"shop\":{\"value\":\"shop\"},\"account\":" + account);
        assertThat(ofPane.key()).isEqualTo(ofHop.key());
        assertThat(ofPane.value()).asString(UTF_8).contains("\"value\":" + account);

        Queue<String> done = new ConcurrentLinkedQueue<>();
        replica.probe().action = done::add;
        assertThat(replica.operations().replayDeadLetters("__hop.check")).isEqualTo(1);
        eventually().until(() -> replica.operations().replayDeadLetters("__due.sum") == 1);
        eventually().untilAsserted(() -> assertThat(done).containsExactlyInAnyOrder("ann", "shop 5"));
    }
}
