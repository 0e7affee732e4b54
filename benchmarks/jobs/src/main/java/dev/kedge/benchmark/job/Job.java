package dev.kedge.benchmark.job;

import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;

/** One workload, in the JVM of one contender. */
public interface Job {

    /**
     * Watches the running contender until the trial is over.
     *
     * @throws WrongAnswerException if the contender lost, repeated or reordered anything that matters to the answer
     */
    Figures measure();

    enum Kind {
        CHAIN(Chain::new),
        PACED_CHAIN(PacedChain::new),
        WORD_COUNT(WordCount::new),
        ORDER_SUMS(OrderSums::new),
        SLOW_CALLS(SlowCalls::new),
        RECEIPTS(trial -> new Receipts(trial, Duration.ZERO)),
        SLOW_RECEIPTS(trial -> new Receipts(trial, Duration.ofMillis(10))),
        PACED_RECEIPTS(PacedReceipts::new),
        WINDOW_SUMS(WindowSums::new),
        MINUTE_SUMS(trial -> new MinuteSums(trial, MinuteOrders.atLeast(trial.size(), false))),
        DEDUPLICATED_SUMS(trial -> new MinuteSums(trial, MinuteOrders.atLeast(trial.size(), true))),
        RUNNING_TOTALS(RunningTotals::new),
        TRICKLE(Trickle::new);

        @SuppressWarnings("ImmutableEnumChecker") // A constructor.
        private final Function<Trial, Job> constructor;

        Kind(Function<Trial, Job> constructor) {
            this.constructor = constructor;
        }

        /** Empty for a job that reads no topic. */
        public Optional<Backlog> backlog(long size, int partitions) {
            return switch (this) {
                case CHAIN, PACED_CHAIN, WORD_COUNT -> Optional.empty();
                case ORDER_SUMS -> Optional.of(new Backlog(size, OrderSums::line));
                case SLOW_CALLS -> Optional.of(new Backlog(size, SlowCalls::line));
                case RECEIPTS, SLOW_RECEIPTS -> Optional.of(new Backlog(size, Receipt::line));
                case PACED_RECEIPTS -> Optional.of(Backlog.EMPTY);
                case WINDOW_SUMS -> Optional.of(WindowSums.backlog(size, partitions));
                case MINUTE_SUMS ->
                    Optional.of(MinuteOrders.atLeast(size, false).backlog());
                case DEDUPLICATED_SUMS ->
                    Optional.of(MinuteOrders.atLeast(size, true).backlog());
                case TRICKLE -> Optional.of(Backlog.EMPTY);
                case RUNNING_TOTALS ->
                    Optional.of(new Backlog(
                            size, record -> RunningTotals.order(record).line()));
            };
        }

        /** Whether its contenders get a database, and a topic for their results. */
        public boolean keepsState() {
            return switch (this) {
                case CHAIN, PACED_CHAIN, WORD_COUNT, ORDER_SUMS, SLOW_CALLS -> false;
                case RECEIPTS, SLOW_RECEIPTS, PACED_RECEIPTS -> true;
                case WINDOW_SUMS, MINUTE_SUMS, DEDUPLICATED_SUMS, RUNNING_TOTALS, TRICKLE -> true;
            };
        }

        Job create(Trial trial) {
            return constructor.apply(trial);
        }
    }
}
