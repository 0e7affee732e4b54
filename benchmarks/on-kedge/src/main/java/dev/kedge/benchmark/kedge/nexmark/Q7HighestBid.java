package dev.kedge.benchmark.kedge.nexmark;

import dev.kedge.Bolt;
import dev.kedge.Grouping;
import dev.kedge.Input;
import dev.kedge.Pane;
import dev.kedge.Publish;
import dev.kedge.State;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.benchmark.job.nexmark.Bid;

@Bolt("q7")
@Windowed(size = "10s", lateness = Events.LATENESS)
@Publish(topic = "${benchmark.results-topic}-q7")
class Q7HighestBid {

    record Result(long windowEnd, long auction, long bidder, long price, long dateTime, String extra) {}

    @Input(from = "events", stream = "bids", grouping = Grouping.GLOBAL)
    void compare(Bid bid, State<Bid> highest) {
        if (highest.get().map(other -> bid.price() > other.price()).orElse(true)) {
            highest.set(bid);
        }
    }

    @WindowEnd
    Result close(Pane<?, Bid> pane) {
        Bid bid = pane.value();
        return new Result(
                pane.end().toEpochMilli(), bid.auction(), bid.bidder(), bid.price(), bid.dateTime(), bid.extra());
    }
}
