package dev.kedge.benchmark.kedge.nexmark;

import dev.kedge.Bolt;
import dev.kedge.Emitter;
import dev.kedge.Input;
import dev.kedge.Output;
import dev.kedge.Publish;
import dev.kedge.State;
import dev.kedge.StateMap;
import dev.kedge.benchmark.job.nexmark.Auction;
import dev.kedge.benchmark.job.nexmark.Person;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The auctions in one category whose sellers live in three states. An auction waits if its seller is not yet known. */
@Bolt(name = "q3", parallelism = 2)
@Publish(topic = "${benchmark.results-topic}-q3")
class Q3LocalSellers {

    record Result(String name, String city, String state, long id) {

        static Result of(Person seller, Auction auction) {
            return new Result(seller.name(), seller.city(), seller.state(), auction.id());
        }
    }

    @Bolt("q3-filter")
    static class Filter {

        private static final Set<String> STATES = Set.of("CA", "ID", "OR");

        @Input(from = "events", stream = "people")
        @Output("people")
        @Nullable
        Person local(Person person) {
            return STATES.contains(person.state()) ? person : null;
        }

        @Input(from = "events", stream = "auctions")
        @Output("auctions")
        @Nullable
        Auction wanted(Auction auction) {
            return auction.category() == 10 ? auction : null;
        }
    }

    @Input(from = "q3-filter", stream = "people", groupBy = "id")
    void register(Person person, State<Person> seller, StateMap<Long, Auction> waiting, Emitter<Result> out) {
        seller.set(person);
        waiting.entries().forEach(entry -> out.emit(Result.of(person, entry.getValue())));
        waiting.clear();
    }

    @Input(from = "q3-filter", stream = "auctions", groupBy = "seller")
    void offer(Auction auction, State<Person> seller, StateMap<Long, Auction> waiting, Emitter<Result> out) {
        seller.get()
                .ifPresentOrElse(
                        person -> out.emit(Result.of(person, auction)), () -> waiting.put(auction.id(), auction));
    }
}
