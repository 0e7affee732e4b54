package dev.kedge.benchmark.kedge.nexmark;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Publish;
import dev.kedge.State;
import dev.kedge.StateMap;
import dev.kedge.benchmark.job.nexmark.Bid;
import java.time.LocalDate;

/** Each day's running counts of bids, and of the different bidders and auctions among them. */
@Bolt("q15")
@Publish(topic = "${benchmark.results-topic}-q15")
class Q15DailyBidding {

    record Result(
            LocalDate day,
            long bids,
            long lowBids,
            long middleBids,
            long highBids,
            long bidders,
            long lowBidders,
            long middleBidders,
            long highBidders,
            long auctions,
            long lowAuctions,
            long middleAuctions,
            long highAuctions,
            long version) {}

    record Counts(Bands bids, Bands bidders, Bands auctions) {}

    @Input(from = "events", stream = "bids", groupBy = "day")
    Result count(Bid bid, State<Counts> state, StateMap<String, Bands> seen) {
        Counts before = state.orElse(new Counts(Bands.ZERO, Bands.ZERO, Bands.ZERO));
        Bands band = Bands.of(bid);
        Bands bids = before.bids().plus(band);
        Bands bidders = before.bidders().plus(firsts(seen, "bidder " + bid.bidder(), band));
        Bands auctions = before.auctions().plus(firsts(seen, "auction " + bid.auction(), band));
        state.set(new Counts(bids, bidders, auctions));
        return new Result(
                bid.day(),
                bids.all(),
                bids.low(),
                bids.middle(),
                bids.high(),
                bidders.all(),
                bidders.low(),
                bidders.middle(),
                bidders.high(),
                auctions.all(),
                auctions.low(),
                auctions.middle(),
                auctions.high(),
                bids.all());
    }

    /** The bands in which this bidder or auction is now seen for the first time. */
    private static Bands firsts(StateMap<String, Bands> seen, String who, Bands band) {
        Bands before = seen.get(who).orElse(Bands.ZERO);
        Bands firsts = band.notIn(before);
        if (!firsts.equals(Bands.ZERO)) {
            seen.put(who, before.plus(firsts));
        }
        return firsts;
    }
}
