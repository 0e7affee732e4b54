package dev.kedge.internal.spi;

import java.util.Map;
import java.util.concurrent.atomic.LongAdder;

/** What the stateful bolts have read from the store and written to it, over all runs. Thread-safe, and never blocks. */
public interface Commits {

    /** Known once the engine exists. */
    Map<String, Totals> byBolt();

    /** One bolt's transactions. Commits that failed or were refused count too. A cache hit is a value that a round did not read. */
    record Totals(
            LongAdder reads,
            LongAdder readNanos,
            LongAdder commits,
            LongAdder commitNanos,
            LongAdder tuples,
            LongAdder values,
            LongAdder cacheHits,
            LongAdder cacheMisses) {

        public Totals() {
            this(
                    new LongAdder(),
                    new LongAdder(),
                    new LongAdder(),
                    new LongAdder(),
                    new LongAdder(),
                    new LongAdder(),
                    new LongAdder(),
                    new LongAdder());
        }
    }
}
