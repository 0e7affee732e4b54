package dev.kedge.benchmark.kedge.nexmark;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Publish;
import dev.kedge.State;
import dev.kedge.benchmark.job.nexmark.Bid;
import org.jspecify.annotations.Nullable;

/** Each bidder's last bid for each auction. */
@Bolt(name = "q18", parallelism = 2)
@Publish(topic = "${benchmark.results-topic}-q18")
class Q18LastBids {

    record Result(
            long auction,
            long bidder,
            long price,
            String channel,
            String url,
            long dateTime,
            String extra,
            long version) {}

    @Input(
            from = "events",
            stream = "bids",
            groupBy = {"auction", "bidder"})
    @Nullable
    Result keepLast(Bid bid, State<Long> lastTime) {
        if (bid.dateTime() <= lastTime.orElse(Long.MIN_VALUE)) {
            return null;
        }
        lastTime.set(bid.dateTime());
        return new Result(
                bid.auction(),
                bid.bidder(),
                bid.price(),
                bid.channel(),
                bid.url(),
                bid.dateTime(),
                bid.extra(),
                bid.dateTime());
    }
}
