package dev.kedge.benchmark.kedge.nexmark;

import dev.kedge.Bolt;
import dev.kedge.Expired;
import dev.kedge.Input;
import dev.kedge.OnExpire;
import dev.kedge.State;
import dev.kedge.StateMap;
import dev.kedge.Tuple;
import dev.kedge.benchmark.job.nexmark.Auction;
import dev.kedge.benchmark.job.nexmark.Bid;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Emits each auction with its winning bid when it expires, for queries 4, 6 and 9. One with no bid is not sold. */
@Bolt(name = "sales", parallelism = 2)
class Sales {

    /** How long a bid waits for its auction, which may be in a partition that is behind, or may have ended. */
    private static final Duration WAIT = Duration.ofMinutes(1);

    record Sale(Auction auction, Bid bid) {}

    record Bidding(Auction auction, @Nullable Bid best) {

        boolean isImprovedBy(Bid bid) {
            if (bid.dateTime() < auction.dateTime() || bid.dateTime() > auction.expires()) {
                return false;
            }
            return best == null
                    || bid.price() > best.price()
                    || (bid.price() == best.price() && bid.dateTime() < best.dateTime());
        }
    }

    @Input(from = "events", stream = "auctions", groupBy = "id")
    void open(Auction auction, State<Bidding> state, StateMap<String, Bid> waiting) {
        state.set(new Bidding(auction, null));
        state.expireAt(Instant.ofEpochMilli(auction.expires() + 1));
        waiting.entries().forEach(entry -> consider(entry.getValue(), state));
        waiting.clear();
    }

    @Input(from = "events", stream = "bids", groupBy = "auction")
    void bid(Bid bid, Tuple tuple, State<Bidding> state, StateMap<String, Bid> waiting) {
        if (state.get().isPresent()) {
            consider(bid, state);
        } else {
            waiting.put(tuple.id(), bid);
            state.expireAt(tuple.eventTime().plus(WAIT));
        }
    }

    @OnExpire
    @Nullable
    Sale close(Expired<Long, @Nullable Bidding> expired, StateMap<String, Bid> waiting) {
        Bidding bidding = expired.value();
        if (bidding == null) {
            waiting.clear();
            return null;
        }
        return bidding.best() == null ? null : new Sale(bidding.auction(), bidding.best());
    }

    private static void consider(Bid bid, State<Bidding> state) {
        Bidding bidding = state.get().orElseThrow();
        if (bidding.isImprovedBy(bid)) {
            state.set(new Bidding(bidding.auction(), bid));
        }
    }
}
