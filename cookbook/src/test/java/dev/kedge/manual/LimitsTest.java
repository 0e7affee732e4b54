package dev.kedge.manual;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.springframework.test.util.ReflectionTestUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.unit.DataSize;

class LimitsTest {

    @Test
    void eachLimitIsThatOfTheCode() {
        assertThat(Page.named("limits").rows())
                .map(row -> Map.entry(row.get(0), row.get(1)))
                .containsExactly(
                        entry("parallelism", count("internal.graph.TopologyRules#MAX_PARALLELISM")),
                        entry("concurrency", count("internal.graph.TopologyRules#MAX_CONCURRENCY")),
                        entry("The size of a @Batch", count("internal.binding.OperationReader#LARGEST_BATCH")),
                        entry(
                                "A window's size divided by its slide",
                                count("internal.binding.StateRules#MOST_OVERLAPPING_WINDOWS")),
                        entry("The same with a @Merge", count("internal.binding.StateRules#MOST_MERGED_WINDOWS")),
                        entry("max-pending and queue-size", count("autoconfigure.Ranges#MOST_TUPLES")),
                        entry("kedge.hops.partitions", count("autoconfigure.HopProperties.Hops#MOST_PARTITIONS")),
                        entry("A duration", days("autoconfigure.Ranges#LONGEST")),
                        entry("A record that is decoded as JSON", size("internal.codec.json.PayloadReader#MAX_BYTES")),
                        entry("A String key of a StateMap", count("internal.state.MapJson#LONGEST_KEY")),
                        entry(
                                "A State value, an entry of a map, a tuple that a join keeps, a stored emit or a parked object, as JSON",
                                size("internal.state.ValueJson#LONGEST")),
                        entry("A tuple between replicas", size("internal.codec.wire.FrameCodec#MAX_BYTES")),
                        entry("Emits that one call holds back", count("internal.engine.Call#OUTBOX_LIMIT")),
                        entry(
                                "Tuples that a task is ahead of its receivers",
                                count("internal.engine.Router#MOST_BUFFERED")));
    }

    private static String count(String constant) {
        return String.format(Locale.ROOT, "%,d", (Integer) valueOf(constant));
    }

    private static String days(String constant) {
        return String.format(Locale.ROOT, "%,d days", ((Duration) valueOf(constant)).toDays());
    }

    private static String size(String constant) {
        return DataSize.ofBytes((Integer) valueOf(constant)).toMegabytes() + " MiB";
    }

    private static Object valueOf(String constant) {
        String[] parts = constant.split("#", 2);
        return Objects.requireNonNull(
                ReflectionTestUtils.getField(ClassUtils.resolveClassName("dev.kedge." + parts[0], null), parts[1]));
    }
}
