package dev.kedge.internal.state.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.kedge.internal.spi.OutboundRecord;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The golden samples of an outbox's entry and position. */
class OutboxFormatsTest {

    private static final String ENTRY = "0100000026ac00026b17706169642c200600c0000100000203c3a901026e00";
    private static final String POSITION = "1:ffffffffffffffd6:17:4d2";

    private static final List<OutboundRecord> RECORDS = List.of(
            new OutboundRecord(null, bytes("k"), bytes("paid, paid, paid, paid"), List.of()),
            new OutboundRecord(
                    0L,
                    null,
                    null,
                    List.of(new OutboundRecord.Header("é", bytes("")), new OutboundRecord.Header("n", null))));

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    @Test
    void anEntryIsWrittenAndReadAsTheSample() {
        assertThat(HexFormat.of().formatHex(EntryFormat.write(RECORDS, 0))).isEqualTo(ENTRY);
        assertThat(EntryFormat.read(HexFormat.of().parseHex(ENTRY)))
                .usingRecursiveComparison()
                .isEqualTo(RECORDS);
        assertThat(EntryFormat.read(EntryFormat.write(List.of(), 0))).isEmpty();
    }

    @Test
    void anEntryOfALaterReleaseIsRefused() {
        assertThatIllegalStateException()
                .isThrownBy(() -> EntryFormat.read(HexFormat.of().parseHex("02" + ENTRY.substring(2))))
                .withMessageContaining("later release");
    }

    @Test
    void aPositionIsWrittenAndReadAsTheSample() {
        SentPosition position = new SentPosition(-42, 17, 1234);

        assertThat(position.text()).isEqualTo(POSITION);
        assertThat(SentPosition.parse(POSITION)).contains(position);
        assertThat(SentPosition.parse("2" + POSITION.substring(1))).isEmpty();
    }
}
