package dev.kedge.benchmark.kedge.nexmark;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Join;
import dev.kedge.Publish;
import dev.kedge.benchmark.job.nexmark.Auction;
import dev.kedge.benchmark.job.nexmark.Person;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The auctions in one category whose sellers live in three states. */
@Bolt(name = "q3", parallelism = 2)
@Publish(topic = "${benchmark.results-topic}-q3")
class Q3LocalSellers {

    private static final Set<String> STATES = Set.of("CA", "ID", "OR");

    record Result(String name, String city, String state, long id) {}

    @Bolt("q3-filter")
    static class Filter {

        @Input(from = "events", stream = "auctions")
        @Nullable
        Auction wanted(Auction auction) {
            return auction.category() == 10 ? auction : null;
        }
    }

    @Input(from = "events", stream = "people", groupBy = "id")
    @Input(from = "q3-filter", groupBy = "seller")
    @Join(within = Events.FOR_EVER, lateness = Events.LATENESS, unique = "people")
    @Nullable
    Result suggest(Person seller, Auction auction) {
        return STATES.contains(seller.state())
                ? new Result(seller.name(), seller.city(), seller.state(), auction.id())
                : null;
    }
}
