package dev.kedge.benchmark.kedge.nexmark;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Publish;
import dev.kedge.State;
import dev.kedge.benchmark.job.nexmark.Bid;
import java.time.LocalDate;

/** Running figures for each auction and day. */
@Bolt(name = "q17", parallelism = 2)
@Publish(topic = "${benchmark.results-topic}-q17")
class Q17AuctionDays {

    private static final Prices NONE = new Prices(Bands.ZERO, Long.MAX_VALUE, Long.MIN_VALUE, 0);

    record Result(
            long auction,
            LocalDate day,
            long bids,
            long lowBids,
            long middleBids,
            long highBids,
            long minPrice,
            long maxPrice,
            long meanPrice,
            long totalPrice,
            long version) {}

    record Prices(Bands bids, long min, long max, long total) {

        Prices plus(Bid bid) {
            return new Prices(
                    bids.plus(Bands.of(bid)),
                    Math.min(min, bid.price()),
                    Math.max(max, bid.price()),
                    total + bid.price());
        }
    }

    @Input(
            from = "events",
            stream = "bids",
            groupBy = {"auction", "day"})
    Result add(Bid bid, State<Prices> state) {
        Prices prices = state.orElse(NONE).plus(bid);
        state.set(prices);
        Bands bids = prices.bids();
        return new Result(
                bid.auction(),
                bid.day(),
                bids.all(),
                bids.low(),
                bids.middle(),
                bids.high(),
                prices.min(),
                prices.max(),
                prices.total() / bids.all(),
                prices.total(),
                bids.all());
    }
}
