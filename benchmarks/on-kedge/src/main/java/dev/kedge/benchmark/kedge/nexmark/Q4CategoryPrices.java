package dev.kedge.benchmark.kedge.nexmark;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Publish;
import dev.kedge.State;

@Bolt(name = "q4", parallelism = 2)
@Publish(topic = "${benchmark.results-topic}-q4")
class Q4CategoryPrices {

    record Result(long category, long meanPrice, long version) {}

    record Takings(long sales, long total) {}

    @Input(from = "sales", groupBy = "category")
    Result add(Sales.Offer sale, State<Takings> state) {
        Takings before = state.orElse(new Takings(0, 0));
        Takings now = new Takings(before.sales() + 1, before.total() + sale.price());
        state.set(now);
        return new Result(sale.category(), now.total() / now.sales(), now.sales());
    }
}
