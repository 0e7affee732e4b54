package dev.kedge.benchmark.kedge.nexmark;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Merge;
import dev.kedge.Pane;
import dev.kedge.Publish;
import dev.kedge.State;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.benchmark.job.nexmark.Bid;

@Bolt(name = "q11", parallelism = 2)
@Windowed(gap = "10s", lateness = Events.LATENESS)
@Publish(topic = "${benchmark.results-topic}-q11")
class Q11Sessions {

    record Result(long bidder, long bids, long sessionStart, long sessionEnd) {}

    @Input(from = "events", stream = "bids", groupBy = "bidder")
    void count(Bid bid, State<Long> bids) {
        bids.set(bids.orElse(0L) + 1);
    }

    @Merge
    Long merge(Long earlier, Long later) {
        return earlier + later;
    }

    @WindowEnd
    Result close(Pane<Long, Long> session) {
        return new Result(
                session.key(),
                session.value(),
                session.start().toEpochMilli(),
                session.end().toEpochMilli());
    }
}
