package dev.kedge.benchmark.kedge.nexmark;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Publish;
import dev.kedge.benchmark.job.nexmark.Bid;

@Bolt("q0")
@Publish(topic = "${benchmark.results-topic}-q0")
class Q0EveryBid {

    record Result(long auction, long bidder, long price, long dateTime, String extra) {}

    @Input(from = "events", stream = "bids")
    Result pass(Bid bid) {
        return new Result(bid.auction(), bid.bidder(), bid.price(), bid.dateTime(), bid.extra());
    }
}
