package dev.kedge.benchmark.kedge.nexmark;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Publish;
import dev.kedge.benchmark.job.nexmark.Bid;
import org.jspecify.annotations.Nullable;

@Bolt("q2")
@Publish(topic = "${benchmark.results-topic}-q2")
class Q2SomeAuctions {

    record Result(long auction, long price) {}

    @Input(from = "events", stream = "bids")
    @Nullable
    Result select(Bid bid) {
        return bid.auction() % 123 == 0 ? new Result(bid.auction(), bid.price()) : null;
    }
}
