package dev.kedge.cookbook;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.test.TopologyTest;
import org.junit.jupiter.api.Test;

@TopologyTest({DebeziumChanges.Changes.class, DebeziumChanges.Rows.class, DebeziumChanges.Totals.class})
class DebeziumChangesTest extends RecipeTest {

    private void change(String op, long lsn, String before, String after) {
        topology.send("changes", "{}", """
                {"before":%s,"after":%s,"op":"%s","ts_ms":1893456000123,"transaction":null,
                 "source":{"connector":"postgresql","table":"invoices","lsn":%d,"ts_ms":1893456000000}}""".formatted(before, after, op, lsn));
    }

    private static String row(long id, String customer, String amount) {
        return "{\"id\":%d,\"customer_id\":\"%s\",\"amount\":\"%s\"}".formatted(id, customer, amount);
    }

    @Test
    void totalsFollowInsertsUpdatesAndDeletesThoughTheConnectorRepeatsThem() {
        change("r", 10, "null", row(1, "ada", "10.00"));
        for (int run = 0; run < 2; run++) {
            change("c", 20, "null", row(2, "ada", "5.50"));
            change("u", 30, "null", row(2, "bob", "6.00"));
            change("d", 40, "{\"id\":1,\"customer_id\":null,\"amount\":null}", "null");
            topology.send("changes", "{}", null);
        }

        assertThat(topology.emitted("owed", "default", DebeziumChanges.Owed.class))
                .extracting(owed -> owed.customer() + " " + owed.amount())
                .containsExactly("ada 10.00", "ada 15.50", "ada 10.00", "bob 6.00", "ada 0.00");
        assertThat(topology.deadLetters()).isEmpty();
    }

    @Test
    void aTruncationIsSetAside() {
        change("t", 50, "null", "null");

        assertThat(topology.deadLetters())
                .singleElement()
                .satisfies(letter -> assertThat(letter.cause()).hasMessageContaining("'t' names no row"));
    }
}
