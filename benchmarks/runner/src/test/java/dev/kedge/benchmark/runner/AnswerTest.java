package dev.kedge.benchmark.runner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class AnswerTest {

    private static final String CHEAP = "{'auction':1,'meanPrice':5}";
    private static final String DEAR = "{'meanPrice':7.50,'auction':2}";

    private final Table rows = table(List.of(), "1 5", "1 5", "2 7.5");
    private final Table tied = table(List.of("auction"), "1 5", "1 6");

    @Test
    void rowsMayComeInAnyOrder() {
        assertThat(fault(rows, false, CHEAP, DEAR, CHEAP)).isEmpty();
    }

    @Test
    void aLostRowIsWrongEvenAfterAKill() {
        assertThat(fault(rows, true, CHEAP, CHEAP)).get().asString().contains("missing: 2|7.5");
        assertThat(fault(rows, true, CHEAP, DEAR)).get().asString().contains("1 times, not 2");
    }

    @Test
    void aRepeatedRowIsRightOnlyAfterAKill() {
        assertThat(fault(rows, false, CHEAP, CHEAP, DEAR, DEAR))
                .get()
                .asString()
                .contains("2 times, not 1");
        assertThat(fault(rows, true, CHEAP, CHEAP, DEAR, DEAR)).isEmpty();
    }

    @Test
    void aRowThatLacksAColumnShouldNotBeThere() {
        assertThat(fault(rows, true, CHEAP, CHEAP, DEAR, "{'auction':1}"))
                .get()
                .asString()
                .contains("should not be there");
    }

    @Test
    void theLastUpdateCountsAndMayBeAnyOfATie() {
        assertThat(fault(tied, false, "{'auction':1,'meanPrice':4}", CHEAP)).isEmpty();
        assertThat(fault(tied, false, "{'auction':1,'meanPrice':6}")).isEmpty();
        assertThat(fault(tied, false, CHEAP, "{'auction':1,'meanPrice':4}"))
                .get()
                .asString()
                .contains("1|4 should be");
    }

    @Test
    void anOlderVersionReplacesNothing() {
        String newer = "{'auction':1,'meanPrice':5,'version':2}";

        assertThat(fault(tied, true, newer, "{'auction':1,'meanPrice':4,'version':1}"))
                .isEmpty();
        assertThat(fault(tied, true, newer, "{'auction':1,'meanPrice':6,'version':2}"))
                .get()
                .asString()
                .contains("Version 2 is both");
    }

    @Test
    void aTombstoneRemovesItsRow() {
        Answer answer = new Answer(tied, false);
        answer.add(json(CHEAP));
        answer.remove(json("{'auction':1}"));

        assertThat(answer.fault()).get().asString().contains("missing");
    }

    private static Table table(List<String> key, String... rows) {
        Table table = new Table(List.of("auction", "meanprice"), key);
        for (String row : rows) {
            table.add(List.of(row.split(" ", -1)));
        }
        return table;
    }

    private static Optional<String> fault(Table right, boolean mayRepeat, String... results) {
        Answer answer = new Answer(right, mayRepeat);
        for (String result : results) {
            answer.add(json(result));
        }
        return answer.fault();
    }

    private static byte[] json(String text) {
        return text.replace('\'', '"').getBytes(UTF_8);
    }
}
