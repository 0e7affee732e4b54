package dev.kedge.benchmark.kedge.nexmark;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Publish;
import dev.kedge.benchmark.job.nexmark.Auction;
import dev.kedge.benchmark.job.nexmark.Bid;

@Bolt("q9")
@Publish(topic = "${benchmark.results-topic}-q9")
class Q9WinningBids {

    record Result(
            long id,
            String itemName,
            String description,
            long initialBid,
            long reserve,
            long dateTime,
            long expires,
            long seller,
            long category,
            String extra,
            long bidder,
            long price,
            long bidTime,
            String bidExtra) {}

    @Input(from = "sales")
    Result flatten(Sales.Sale sale) {
        Auction auction = sale.auction();
        Bid bid = sale.bid();
        return new Result(
                auction.id(),
                auction.itemName(),
                auction.description(),
                auction.initialBid(),
                auction.reserve(),
                auction.dateTime(),
                auction.expires(),
                auction.seller(),
                auction.category(),
                auction.extra(),
                bid.bidder(),
                bid.price(),
                bid.dateTime(),
                bid.extra());
    }
}
