package dev.kedge.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import dev.kedge.internal.engine.CapturedLog;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Runs random topologies with random faults on the virtual clock. See {@code docs/simulation.md}. */
class SimulationTest {

    private static final Long ONLY_SEED = Long.getLong("kedge.simulation.seed");
    private static final long FROM = Long.getLong("kedge.simulation.from", 0);
    private static final long SEEDS = Long.getLong("kedge.simulation.seeds", 1_000);

    @RegisterExtension
    final CapturedLog log = new CapturedLog("dev.kedge", Level.OFF);

    @Test
    void everyGuaranteeHoldsInEveryRandomTopology() {
        if (ONLY_SEED == null) {
            simulateAll(FROM, SEEDS);
        } else {
            simulate(ONLY_SEED, new Diary(System.out::println));
        }
    }

    @Test
    @Tag("slow")
    void everyGuaranteeHoldsInManyMore() {
        simulateAll(1_000, 1_500);
    }

    @Test
    void aSeedAlwaysGivesTheSameRun() {
        for (long seed = 0; seed < 30; seed++) {
            assertThat(diaryOf(seed)).as("seed %d", seed).isEqualTo(diaryOf(seed));
        }
    }

    @Test
    void theSimulationReachesEveryKindOfEvent() {
        Set<Event> unseen = EnumSet.allOf(Event.class);
        for (long seed = 0; seed < 500 && !unseen.isEmpty(); seed++) {
            simulate(seed, new Guarantee() {
                @Override
                public void happened(Event event) {
                    unseen.remove(event);
                }
            });
        }
        assertThat(unseen).isEmpty();
    }

    private static List<String> diaryOf(long seed) {
        List<String> diary = new ArrayList<>();
        simulate(seed, new Diary(diary::add));
        return diary;
    }

    /** Seeds share nothing, so they use every core. Prints each failure as it comes, and throws the first. */
    private static void simulateAll(long from, long count) {
        SortedMap<Long, AssertionError> failures = new ConcurrentSkipListMap<>();
        LongStream.range(from, from + count).parallel().forEach(seed -> {
            try {
                simulate(seed, new Guarantee() {});
            } catch (AssertionError e) {
                System.out.println(e.getMessage());
                failures.put(seed, e);
            }
        });
        if (!failures.isEmpty()) {
            AssertionError first = failures.get(failures.firstKey());
            throw new AssertionError(
                    "%d of %d seeds failed: %s%n%s"
                            .formatted(failures.size(), count, failures.keySet(), first.getMessage()),
                    first);
        }
    }

    private static void simulate(long seed, Guarantee extra) {
        Simulation simulation = new Simulation(seed, extra);
        try {
            simulation.run();
        } catch (RuntimeException | AssertionError e) {
            throw new AssertionError(
                    "Seed %d: %s%nRun it again with -Dkedge.simulation.seed=%d%n%s"
                            .formatted(seed, e instanceof AssertionError ? e.getMessage() : e, seed, simulation),
                    e);
        }
    }
}
