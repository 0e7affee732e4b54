package dev.kedge.benchmark.kedge.nexmark;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Join;
import dev.kedge.Publish;
import dev.kedge.benchmark.job.nexmark.Auction;
import dev.kedge.benchmark.job.nexmark.Bid;
import org.jspecify.annotations.Nullable;

/** The bids in one category, each with its auction. Were the other auctions left out first, their bids would wait for ever. */
@Bolt(name = "q20", parallelism = 2)
@Publish(topic = "${benchmark.results-topic}-q20")
class Q20BidsWithAuctions {

    record Result(
            long auction,
            long bidder,
            long price,
            String channel,
            String url,
            long bidTime,
            String bidExtra,
            String itemName,
            String description,
            long initialBid,
            long reserve,
            long dateTime,
            long expires,
            long seller,
            long category,
            String extra) {}

    @Input(from = "events", stream = "auctions", groupBy = "id")
    @Input(from = "events", stream = "bids", groupBy = "auction")
    @Join(within = Events.FOR_EVER, lateness = Events.LATENESS, unique = "auctions")
    @Nullable
    Result expand(Auction auction, Bid bid) {
        if (auction.category() != 10) {
            return null;
        }
        return new Result(
                bid.auction(),
                bid.bidder(),
                bid.price(),
                bid.channel(),
                bid.url(),
                bid.dateTime(),
                bid.extra(),
                auction.itemName(),
                auction.description(),
                auction.initialBid(),
                auction.reserve(),
                auction.dateTime(),
                auction.expires(),
                auction.seller(),
                auction.category(),
                auction.extra());
    }
}
