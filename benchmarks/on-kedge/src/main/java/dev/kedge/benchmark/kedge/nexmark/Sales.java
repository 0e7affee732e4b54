package dev.kedge.benchmark.kedge.nexmark;

import dev.kedge.Bolt;
import dev.kedge.Expired;
import dev.kedge.Input;
import dev.kedge.Join;
import dev.kedge.OnExpire;
import dev.kedge.State;
import dev.kedge.benchmark.job.nexmark.Auction;
import dev.kedge.benchmark.job.nexmark.Bid;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Emits each auction's highest offer when it expires, for queries 4 and 6. An auction with no offer is not sold. */
@Bolt(name = "sales", parallelism = 2)
class Sales {

    record Offer(long auction, long seller, long category, long expires, long price) {}

    @Bolt(name = "offers", parallelism = 2)
    static class Offers {

        @Input(from = "events", stream = "auctions", groupBy = "id")
        @Input(from = "events", stream = "bids", groupBy = "auction")
        @Join(within = Events.LONGEST_AUCTION, lateness = Events.LATENESS, unique = "auctions")
        @Nullable
        Offer match(Auction auction, Bid bid) {
            return auction.isOpenAt(bid.dateTime())
                    ? new Offer(auction.id(), auction.seller(), auction.category(), auction.expires(), bid.price())
                    : null;
        }
    }

    @Input(from = "offers")
    void compare(Offer offer, State<Offer> best) {
        if (best.get().map(other -> offer.price() > other.price()).orElse(true)) {
            best.set(offer);
            best.expireAt(Instant.ofEpochMilli(offer.expires() + 1));
        }
    }

    @OnExpire
    Offer close(Expired<Long, Offer> best) {
        return best.value();
    }
}
