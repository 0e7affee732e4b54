package dev.kedge.benchmark.kedge.nexmark;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Pane;
import dev.kedge.Publish;
import dev.kedge.State;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.benchmark.job.nexmark.Auction;
import dev.kedge.benchmark.job.nexmark.Person;
import org.jspecify.annotations.Nullable;

/** The people who registered and opened an auction in the same window. */
@Bolt(name = "q8", parallelism = 2)
@Windowed(size = "10s", lateness = Events.LATENESS)
@Publish(topic = "${benchmark.results-topic}-q8")
class Q8NewSellers {

    private static final Seen NOTHING = new Seen(null, false);

    record Result(long id, String name, long windowStart) {}

    record Seen(@Nullable String name, boolean sells) {}

    @Input(from = "events", stream = "people", groupBy = "id")
    void register(Person person, State<Seen> seen) {
        seen.set(new Seen(person.name(), seen.orElse(NOTHING).sells()));
    }

    @Input(from = "events", stream = "auctions", groupBy = "seller")
    void offer(Auction auction, State<Seen> seen) {
        seen.set(new Seen(seen.orElse(NOTHING).name(), true));
    }

    @WindowEnd
    @Nullable
    Result close(Pane<Long, Seen> pane) {
        String name = pane.value().name();
        return name != null && pane.value().sells()
                ? new Result(pane.key(), name, pane.start().toEpochMilli())
                : null;
    }
}
