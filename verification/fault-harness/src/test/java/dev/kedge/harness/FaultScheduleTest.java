package dev.kedge.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.harness.Fault.Kind;
import dev.kedge.harness.Fault.Target;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FaultScheduleTest {
    private static final Duration LONGEST = Duration.ofMinutes(2);

    @Test
    void aSeedGivesTheSameRoundsAndEveryKindComesUpBeforeAnyRepeats() {
        assertThat(rounds(1)).isEqualTo(rounds(1)).isNotEqualTo(rounds(2));
        assertThat(rounds(1).stream()
                        .flatMap(List::stream)
                        .limit(Kind.values().length)
                        .map(Fault::kind))
                .containsExactlyInAnyOrder(Kind.values());
    }

    @Test
    void faultsOverlapStayWithinTheLongestOutageAndMendAReplicaLast() {
        assertThat(rounds(3)).anyMatch(round -> round.size() == 3).allSatisfy(round -> {
            assertThat(round).extracting(fault -> fault.kind().target()).doesNotHaveDuplicates();
            for (Fault fault : round) {
                assertThat(fault.end()).isLessThanOrEqualTo(LONGEST);
                assertThat(round).allMatch(other -> other.start().compareTo(fault.end()) < 0);
                if (fault.kind().target() == Target.REPLICA) {
                    assertThat(round)
                            .allMatch(
                                    other -> other.equals(fault) || other.end().compareTo(fault.end()) < 0);
                }
            }
        });
    }

    private static List<List<Fault>> rounds(long seed) {
        return Stream.generate(new FaultSchedule(seed, 2, LONGEST)::nextRound)
                .limit(200)
                .toList();
    }
}
