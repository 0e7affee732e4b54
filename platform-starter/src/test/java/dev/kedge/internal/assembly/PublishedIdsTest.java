package dev.kedge.internal.assembly;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class PublishedIdsTest {

    @Test
    void theHeaderIsAsInTheGoldenSample() {
        assertThat(PublishedIds.headerOf("shop", "orders:3:42:1291191960000/orders:default:0"))
                .isEqualTo("1:50755ac3-bea5-4858-58b2-0362c31f5093");
    }

    @Test
    void theHeaderIsShortAsciiWhateverTheIdAndNoPartRunsIntoTheNext() {
        List<String> headers = List.of(
                PublishedIds.headerOf("a", "bc"),
                PublishedIds.headerOf("ab", "c"),
                PublishedIds.headerOf("a", "\ud800"),
                PublishedIds.headerOf("a", "\ud801"),
                PublishedIds.headerOf("a", "\r\n".repeat(100_000)));

        assertThat(headers).doesNotHaveDuplicates().allMatch(header -> header.matches("1:[-0-9a-f]{36}"));
    }
}
