package dev.kedge.benchmark.kedge.nexmark;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Publish;
import dev.kedge.benchmark.job.nexmark.Bid;
import dev.kedge.benchmark.job.nexmark.SideInput;
import java.util.Map;
import org.jspecify.annotations.Nullable;

@Bolt("q13")
@Publish(topic = "${benchmark.results-topic}-q13")
class Q13SideInput {

    private final Map<Long, String> labels = SideInput.load();

    record Result(long auction, long bidder, long price, long dateTime, String label) {}

    @Input(from = "events", stream = "bids")
    @Nullable
    Result label(Bid bid) {
        String label = labels.get(bid.auction() % SideInput.ROWS);
        return label == null ? null : new Result(bid.auction(), bid.bidder(), bid.price(), bid.dateTime(), label);
    }
}
