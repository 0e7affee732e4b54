package dev.kedge.benchmark.kedge.nexmark;

import dev.kedge.Bolt;
import dev.kedge.Emitter;
import dev.kedge.Input;
import dev.kedge.Publish;
import dev.kedge.State;
import dev.kedge.benchmark.job.nexmark.Bid;
import java.util.ArrayList;
import java.util.List;

/** The ten highest bids for each auction. A bid that gets in is sent with each that it moves down. */
@Bolt(name = "q19", parallelism = 2)
@Publish(topic = "${benchmark.results-topic}-q19")
class Q19TopBids {

    private static final int PLACES = 10;

    record Result(
            long auction,
            long bidder,
            long price,
            String channel,
            String url,
            long dateTime,
            String extra,
            int place,
            long version) {

        static Result of(Bid bid, int place, long version) {
            return new Result(
                    bid.auction(),
                    bid.bidder(),
                    bid.price(),
                    bid.channel(),
                    bid.url(),
                    bid.dateTime(),
                    bid.extra(),
                    place,
                    version);
        }
    }

    record Top(long version, List<Bid> bids) {}

    @Input(from = "events", stream = "bids", groupBy = "auction")
    void rank(Bid bid, State<Top> state, Emitter<Result> out) {
        Top before = state.orElse(new Top(0, List.of()));
        int ahead = (int) before.bids().stream()
                .filter(other -> other.price() >= bid.price())
                .count();
        if (ahead == PLACES) {
            return;
        }
        List<Bid> bids = new ArrayList<>(before.bids());
        bids.add(ahead, bid);
        Top now = new Top(before.version() + 1, bids.stream().limit(PLACES).toList());
        state.set(now);
        for (int i = ahead; i < now.bids().size(); i++) {
            out.emit(Result.of(now.bids().get(i), i + 1, now.version()));
        }
    }
}
