package dev.kedge.benchmark.kedge.nexmark;

import dev.kedge.Bolt;
import dev.kedge.Expired;
import dev.kedge.Input;
import dev.kedge.Join;
import dev.kedge.OnExpire;
import dev.kedge.Publish;
import dev.kedge.State;
import dev.kedge.benchmark.job.nexmark.Auction;
import dev.kedge.benchmark.job.nexmark.Bid;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Each auction with its highest bid, or the earliest of those, when it expires. */
@Bolt(name = "q9", parallelism = 2)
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
            String bidExtra) {

        boolean beats(Result other) {
            return price > other.price || (price == other.price && bidTime < other.bidTime);
        }
    }

    @Bolt(name = "q9-candidates", parallelism = 2)
    static class Candidates {

        @Input(from = "events", stream = "auctions", groupBy = "id")
        @Input(from = "events", stream = "bids", groupBy = "auction")
        @Join(within = Events.LONGEST_AUCTION, lateness = Events.LATENESS, unique = "auctions")
        @Nullable
        Result match(Auction auction, Bid bid) {
            if (!auction.isOpenAt(bid.dateTime())) {
                return null;
            }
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

    @Input(from = "q9-candidates")
    void compare(Result candidate, State<Result> best) {
        if (best.get().map(candidate::beats).orElse(true)) {
            best.set(candidate);
            best.expireAt(Instant.ofEpochMilli(candidate.expires() + 1));
        }
    }

    @OnExpire
    Result close(Expired<Long, Result> best) {
        return best.value();
    }
}
