package dev.kedge.internal.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.internal.state.store.MarkId;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PositionParserTest {

    private final PositionParser parser = new PositionParser();

    @Test
    void aRecordsIdSplitsIntoItsParts() {
        assertThat(parser.parse("orders.eu:12:345:1800000000000/orders:default:0>1"))
                .isEqualTo(new MarkId.Position("orders.eu:12", 345, 1_800_000_000_000L, "/orders:default:0>1"));
        assertThat(parser.parse("orders.eu:1:0:-1")).isEqualTo(new MarkId.Position("orders.eu:1", 0, -1, ""));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "t",
                "t:0:1",
                "t:0:1:",
                "t:0:01:1",
                "t:0:1:-0",
                "t:0:-1:1",
                "t:x:1:1",
                "~t:0:1:1",
                "t:0:1:1/\u00e9",
                "t:0:1234567890123456789:1"
            })
    void anyOtherIdDoesNot(String id) {
        assertThat(parser.parse(id)).isNull();
    }

    @Test
    void thePartsGiveTheIdAgainWhateverWasParsedBefore() {
        Random random = new Random(1);
        String[] pieces = {"t", "0", "1", "1", "10", ":", ":", "-", "/", ""};
        int split = 0;
        for (int i = 0; i < 50_000; i++) {
            StringBuilder text = new StringBuilder();
            for (String usual : new String[] {"t", ":", "1", "", ":", "1", ":", "", "1", "", "/"}) {
                text.append(random.nextInt(6) == 0 ? pieces[random.nextInt(pieces.length)] : usual);
            }
            String id = text.toString();

            MarkId.Position position = parser.parse(id);

            assertThat(position).as(id).isEqualTo(new PositionParser().parse(id));
            if (position != null) {
                assertThat(position.rowId("b"))
                        .as(id)
                        .isEqualTo(MarkId.ofTuple("b", id).id());
                split++;
            }
        }
        assertThat(split).isBetween(10_000, 40_000);
    }
}
