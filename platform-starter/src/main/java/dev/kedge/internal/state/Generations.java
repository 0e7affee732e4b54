package dev.kedge.internal.state;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.kedge.internal.engine.BranchReplay;
import dev.kedge.internal.state.store.Store;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Which rows the bolts use. A reset gives a bolt a new generation, whose rows have another name, so that nothing which a
 * slow replica still does to the old ones can touch it. Its JSON is a stored format.
 *
 * @param replay the id of the last reset that made any
 * @param bolts the stored names of those that it reset
 * @param byBolt by stored name, those that have ever been reset
 */
public record Generations(long replay, List<String> bolts, Map<String, Generation> byBolt) {
    public static final Generations FIRST = new Generations(BranchReplay.NO_ID, List.of(), Map.of());

    public Generations {
        byBolt = new TreeMap<>(byBolt);
    }

    /**
     * One bolt's rows between two resets.
     *
     * @param since it has had the records from this time on
     * @param closedUpTo the watermark that it began with, so that no window is sent that lacks earlier records
     * @param inputsFrom for sessions and joins, the event time before which it may lack tuples
     */
    public record Generation(
            int number,
            long since,
            long closedUpTo,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            Long inputsFrom) {
        static final Generation FIRST = new Generation(0, 0, Store.NO_WATERMARK, null);

        /** Ends the name of its rows, and comes before its step in its tuples' ids. */
        public String suffix() {
            return suffixOf(number);
        }

        static String suffixOf(int number) {
            return number == 0 ? "" : "@" + number;
        }
    }

    public Generation of(String storedName) {
        return byBolt.getOrDefault(storedName, Generation.FIRST);
    }
}
