package dev.kedge.benchmark.kedge.nexmark;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Publish;
import dev.kedge.benchmark.job.nexmark.Bid;
import java.math.BigDecimal;

@Bolt("q1")
@Publish(topic = "${benchmark.results-topic}-q1")
class Q1Euros {

    private static final BigDecimal EUROS_PER_DOLLAR = new BigDecimal("0.908");

    record Result(long auction, long bidder, BigDecimal price, long dateTime, String extra) {}

    @Input(from = "events", stream = "bids")
    Result convert(Bid bid) {
        BigDecimal euros = BigDecimal.valueOf(bid.price()).multiply(EUROS_PER_DOLLAR);
        return new Result(bid.auction(), bid.bidder(), euros, bid.dateTime(), bid.extra());
    }
}
