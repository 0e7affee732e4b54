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
import java.util.List;
import java.util.stream.Stream;

/** The auctions with the most bids in the last ten seconds, every two seconds. Each window here gets one window's counts. */
@Bolt("q5")
@Windowed(size = "2s")
@Publish(topic = "${benchmark.results-topic}-q5")
class Q5HotAuctions {

    record Count(long windowEnd, long auction, long bids) {}

    @Bolt(name = "q5-counting", parallelism = 2)
    @Windowed(size = "10s", slide = "2s", lateness = Events.LATENESS)
    static class Counting {

        @Input(from = "events", stream = "bids", groupBy = "auction")
        void count(Bid bid, State<Long> bids) {
            bids.set(bids.orElse(0L) + 1);
        }

        @Merge
        Long merge(Long earlier, Long later) {
            return earlier + later;
        }

        @WindowEnd
        Count close(Pane<Long, Long> pane) {
            return new Count(pane.end().toEpochMilli(), pane.key(), pane.value());
        }
    }

    @Input(from = "q5-counting", groupBy = "windowEnd")
    void compare(Count count, State<List<Count>> state) {
        List<Count> leaders = state.orElse(List.of());
        if (leaders.isEmpty() || count.bids() > leaders.get(0).bids()) {
            state.set(List.of(count));
        } else if (count.bids() == leaders.get(0).bids()) {
            state.set(Stream.concat(leaders.stream(), Stream.of(count)).toList());
        }
    }

    @WindowEnd
    List<Count> close(Pane<Long, List<Count>> pane) {
        return pane.value();
    }
}
