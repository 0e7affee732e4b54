package dev.kedge.cookbook;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.StateStore;
import dev.kedge.cookbook.rides.Earnings;
import dev.kedge.cookbook.rides.Ride;
import dev.kedge.test.TopologyTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

@TopologyTest(
        value = {ProtobufRides.Rides.class, ProtobufRides.Earn.class},
        properties = "kedge.distributed=true")
class ProtobufRidesTest extends RecipeTest {

    @Autowired
    StateStore store;

    private static Ride ride(String id, long fare) {
        return Ride.newBuilder()
                .setRideId(id)
                .setDriver("ann")
                .setFareCents(fare)
                .build();
    }

    @Test
    void eachRideCountsOnceAndBadBytesAreDeadLettered() {
        topology.send("rides", "ann", ride("a", 500));
        topology.send("rides", "ann", ride("b", 700));
        topology.send("rides", "ann", ride("b", 700).toByteArray());
        topology.redeliver();
        topology.send("rides", "ann", new byte[] {-1});

        assertThat(store.get("earnings", "ann", Earnings.class))
                .contains(Earnings.newBuilder()
                        .setDriver("ann")
                        .setRides(2)
                        .setTotalCents(1200)
                        .build());
        assertThat(topology.emitted("earnings", "default", Earnings.class))
                .map(Earnings::getTotalCents)
                .containsExactly(500L, 1200L, 500L, 1200L);
        assertThat(topology.deadLetters()).singleElement().asString().contains("not a Ride");
    }
}
