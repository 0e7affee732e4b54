package dev.kedge.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.kedge.Grouping;
import dev.kedge.RetryLaterException;
import dev.kedge.internal.graph.Edge;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class BranchReplayTest {
    private static final Edge MAIL = Edge.internal("in", "default", "mail", Grouping.INHERIT, "");
    private static final Edge TOTAL = Edge.internal("in", "default", "total", Grouping.INHERIT, "");

    private final BranchReplay fifth = new BranchReplay(5, Set.of(MAIL), Map.of(), replay -> replay == 6);

    @Test
    void aTupleOfAReplayThatThisRunHasYetToLearnOfWaits() {
        assertThatExceptionOfType(RetryLaterException.class).isThrownBy(() -> fifth.skips(7, TOTAL));
        assertThat(List.of(fifth.skips(5, MAIL), fifth.skips(5, TOTAL), fifth.skips(6, TOTAL)))
                .containsExactly(true, false, true);
    }

    @Test
    void theGoldenAnnotationCarriesAReplayOverAHop() {
        Baggage replayed = new Baggage(Map.of("a", "b"), null).inReplay(5);

        assertThat(replayed.relayed()).isEqualTo(Map.of("a", "b", "\0replay", "5"));
        assertThat(Baggage.ofRelayed(replayed.relayed())).isEqualTo(replayed);
    }

    @Test
    void whatIsMadeOfAReplayedAndANewRecordIsNew() {
        Envelope replayed = Envelope.root(MultiAnchor.at(0), null, null, Baggage.NONE.inReplay(5), "old");
        Envelope fresh = Envelope.root(MultiAnchor.at(0), null, null, Baggage.NONE, "new");

        assertThat(MultiAnchor.of(List.of(replayed, fresh)).baggage.replay()).isEqualTo(BranchReplay.NO_ID);
        assertThat(MultiAnchor.of(List.of(replayed, replayed)).baggage.replay()).isEqualTo(5);
    }
}
