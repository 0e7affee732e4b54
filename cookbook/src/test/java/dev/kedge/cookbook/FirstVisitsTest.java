package dev.kedge.cookbook;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.cookbook.FirstVisits.Visit;
import dev.kedge.test.TopologyTest;
import java.time.Duration;
import org.junit.jupiter.api.Test;

@TopologyTest({FirstVisits.Visits.class, FirstVisits.Closures.class, FirstVisits.First.class})
class FirstVisitsTest extends RecipeTest {

    private Visit visit(String buyer) {
        Visit visit = new Visit("shop", buyer, topology.now());
        topology.send("visits", buyer, visit);
        return visit;
    }

    @Test
    void aBuyerIsNewOnlyOnceUntilTheMerchantIsForgotten() {
        Visit ann = visit("ann");
        Visit bob = visit("bob");
        topology.send("closures", "shop", "shop");
        topology.advance(Duration.ofHours(23));
        visit("ann");
        topology.advance(Duration.ofHours(2));
        Visit again = visit("bob");

        assertThat(topology.emitted("first", "default", Visit.class)).containsExactly(ann, bob, again);
    }
}
