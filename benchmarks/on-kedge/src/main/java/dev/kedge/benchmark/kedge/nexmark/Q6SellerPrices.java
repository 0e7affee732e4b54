package dev.kedge.benchmark.kedge.nexmark;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Publish;
import dev.kedge.State;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** The mean price of the last ten auctions that each seller has sold. */
@Bolt(name = "q6", parallelism = 2)
@Publish(topic = "${benchmark.results-topic}-q6")
class Q6SellerPrices {

    private static final Comparator<Sold> NEWEST_FIRST = Comparator.comparingLong(Sold::expires)
            .thenComparingLong(Sold::auction)
            .reversed();

    record Result(long seller, long meanPrice, long version) {}

    record Sold(long expires, long auction, long price) {}

    record History(long sales, List<Sold> newest) {}

    @Input(from = "sales", groupBy = "seller")
    Result add(Sales.Offer sale, State<History> state) {
        History before = state.orElse(new History(0, List.of()));
        Sold sold = new Sold(sale.expires(), sale.auction(), sale.price());
        List<Sold> newest = Stream.concat(before.newest().stream(), Stream.of(sold))
                .sorted(NEWEST_FIRST)
                .limit(10)
                .toList();
        state.set(new History(before.sales() + 1, newest));
        long total = newest.stream().mapToLong(Sold::price).sum();
        return new Result(sale.seller(), total / newest.size(), before.sales() + 1);
    }
}
