package dev.kedge.cookbook;

import dev.kedge.Bolt;
import dev.kedge.Expired;
import dev.kedge.Input;
import dev.kedge.OnExpire;
import dev.kedge.Publish;
import dev.kedge.Read;
import dev.kedge.Spout;
import dev.kedge.State;
import dev.kedge.StateMap;
import dev.kedge.Tuple;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** Passes on each buyer's first visit to a merchant, and forgets the buyers a day after the merchant has closed. */
final class FirstVisits {

    private FirstVisits() {}

    record Visit(String merchantId, String buyerId, Instant time) {}

    @Spout(name = "visits", topics = "visits", eventTime = "time")
    static class Visits {
        @Read
        Visit read(Visit visit) {
            return visit;
        }
    }

    @Spout(name = "closures", topics = "closures")
    static class Closures {
        @Read
        String read(String merchantId) {
            return merchantId;
        }
    }

    @Bolt("first")
    @Publish(topic = "first-visits")
    static class First {
        @Input(from = "visits", groupBy = "merchantId")
        Optional<Visit> add(Visit visit, StateMap<String, Instant> buyers) {
            if (buyers.get(visit.buyerId()).isPresent()) {
                return Optional.empty();
            }
            buyers.put(visit.buyerId(), visit.time());
            return Optional.of(visit);
        }

        @Input(from = "closures", groupBy = "value")
        void close(String merchantId, State<Boolean> closed, Tuple closure) {
            closed.expireAt(closure.eventTime().plus(Duration.ofDays(1)));
        }

        @OnExpire
        void forget(Expired<String, Boolean> expired, StateMap<String, Instant> buyers) {
            buyers.clear();
        }
    }
}
