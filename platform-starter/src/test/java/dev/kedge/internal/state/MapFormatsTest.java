package dev.kedge.internal.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Tuple;
import dev.kedge.internal.codec.json.JsonCodec;
import dev.kedge.internal.state.Shop.Orders;
import dev.kedge.internal.state.Shop.Refunds;
import dev.kedge.internal.state.TimedBolts.Amounts;
import dev.kedge.internal.state.TimedBolts.Refunded;
import dev.kedge.internal.state.TimedBolts.Rolling;
import dev.kedge.internal.state.TimedBolts.Visits;
import dev.kedge.internal.state.store.Changes;
import dev.kedge.internal.state.store.MapEntry;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.Namespace.Kind;
import dev.kedge.internal.state.store.StateRow;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.json.JsonMapper;

/** Golden samples of maps and of what is built on them. If one of these changes, stored state is lost. */
class MapFormatsTest {

    @RegisterExtension
    final Cluster cluster = new Cluster();

    private final List<String> panes = new ArrayList<>();

    private void run(Class<?> bolt) {
        cluster.fault = (replica, call) -> {
            if (call.getMethod().getName().equals("write")) {
                ((Changes) call.getArguments()[0])
                        .insertsByNamespace()
                        .forEach((into, rows) -> rows.stream()
                                .filter(row -> into.kind() == Kind.PANE)
                                .forEach(row -> panes.add(textOf(row))));
            }
            return call.proceed();
        };
        cluster.start(Orders.class, Refunds.class, bolt);
        cluster.topic("orders").send(Shop.order("A", "m", 5));
        cluster.runFor(1);
    }

    private StateRow row(String bolt, Kind kind) {
        return cluster.store.rows(new Namespace("shop/" + bolt, kind), null, 1).get(0);
    }

    private static String textOf(StateRow row) {
        return row.id() + " " + row.start() + " " + row.due() + " " + row.key() + " " + row.value();
    }

    @Test
    void aSmallMapIsInItsRowAndALargeOneInTheTable() {
        run(Amounts.class);
        assertThat(textOf(row("amounts", Kind.MAP)).split(" ", -1))
                .containsExactly(
                        "02acf17f-bc36-0e28-8e0c-bf0bcb60913b",
                        "0",
                        "9223372036854775807",
                        "\"m\"",
                        "{\"version\":1,\"entries\":[[\"018000000000000005\",\"5\",\"\\\"A\\\"\"]]}");

        IntStream.range(6, 70).forEach(i -> cluster.topic("orders").send(Shop.order("B", "m", i)));
        cluster.runFor(1);
        StateRow large = row("amounts", Kind.MAP);
        assertThat(large.value()).matches("\\{\"version\":1,\"stamp\":-?\\d+}");
        assertThat(cluster.store.entries(large.id(), "", "ff", 1))
                .containsExactly(new MapEntry("018000000000000005", "5", "\"A\""));
    }

    @Test
    void positionsStartWithWhatTheyAre() {
        assertThat(EntryPositions.of(-1)).isEqualTo("017fffffffffffffff");
        assertThat(EntryPositions.of(Instant.ofEpochSecond(5, 7))).isEqualTo("02800000000000000500000007");
        assertThat(EntryPositions.of("aé")).isEqualTo("03006100e9");
        assertThat(EntryPositions.DIGEST
                        + EntryPositions.hex(new Ids(new JsonCodec(JsonMapper.shared())).entry(List.of("a", 5))))
                .isEqualTo("0459a804339921f54c466a6a89633ed729");
    }

    @Test
    void aSessionIsAnEntryAndThenAPane() {
        run(Visits.class);
        String open = textOf(row("visits", Kind.SESSIONS));
        cluster.runFor(600);

        assertThat(open + "\n" + String.join("\n", panes)).isEqualTo("""
                0ca8f8d3-8b7a-4514-20ee-543023077029 0 1893456060000 "m" %s
                38be9494-37da-77ef-9755-b5991cc80192 1893456000000 1893456060000 "m" 5""".formatted(
                        "{\"version\":1,\"entries\":[[\"01800001b8dac69e60\",\"1893456000000\",\"5\"]]}"));
    }

    @Test
    void aSliceIsAnEntryAndThenAPartOfPanes() {
        run(Rolling.class);
        String open = textOf(row("rolling", Kind.SLICES));
        cluster.runFor(600);

        assertThat(open + "\n" + String.join("\n", panes)).isEqualTo("""
                089faa19-74da-df7f-2a5b-8cc13c8bde59 0 1893456060000 "m" %1$s
                f5619ca0-c8b3-3335-ff49-69b22a885243 1893455940000 1893456060000 "m" %2$s
                061e0202-2423-7f72-e2d4-7a10e15eeac2 1893456000000 1893456120000 "m" %2$s""".formatted(
                        "{\"version\":1,\"entries\":[[\"01800001b8dac5b400\",\"\",\"5\"]]}", "@parts:1[\"5\"]"));
    }

    @Test
    void aJoinedTupleIsAnEntryAndItsResultIsNamedAfterThePair() {
        run(Refunded.class);
        String open = textOf(row("refunded", Kind.JOIN));
        cluster.topic("orders").send(Shop.order("B", "n", 5));
        cluster.topic("refunds").send(Shop.order("R", "m", 5));
        cluster.runFor(600);

        assertThat(open + "\n" + String.join("\n", panes) + "\n"
                        + String.join(
                                "\n",
                                cluster.published("refunded").stream()
                                        .map(Tuple::id)
                                        .toList()))
                .isEqualTo("""
                f9fe1731-81e0-7276-0637-7f5515989261 0 1893456060001 "m" {"version":1,"entries":[["05800001b8dac5b4000401b62cae5455428b92cd324dbb89a9","0","{\\"orderId\\":\\"A\\",\\"merchantId\\":\\"m\\",\\"amount\\":5,\\"time\\":\\"2030-01-01T00:00:00Z\\"}"]]}
                614aca31-76eb-c745-3e8c-2b6bffe89f9d 1893456060000 1893456060001 "n" @parts:1["","{\\"orderId\\":\\"B\\",\\"merchantId\\":\\"n\\",\\"amount\\":5,\\"time\\":\\"2030-01-01T00:00:00Z\\"}","",""]
                %s
                refunded@614aca31-76eb-c745-3e8c-2b6bffe89f9d/refunded:default:0""".formatted("refunded@61055b85-0487-2c7d-ba5b-79b04aa6fcc3/refunded:default:0"));
    }
}
