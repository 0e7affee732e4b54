package dev.kedge.benchmark.peers;

import dev.kedge.benchmark.job.Chain;
import dev.kedge.benchmark.job.Job;
import dev.kedge.benchmark.job.MinuteSums;
import dev.kedge.benchmark.job.OrderSums;
import dev.kedge.benchmark.job.Transformation;
import dev.kedge.benchmark.job.Trial;
import dev.kedge.benchmark.job.WindowSums;

/** Runs one job on the peer that the trial names. */
public final class OnPeers {

    private OnPeers() {}

    public static void main(String[] arguments) {
        Trial.run(arguments, OnPeers::start);
    }

    private static void start(Trial trial, Job job) {
        switch (trial.contender()) {
            case "threads" -> BareThreads.start((Chain) job);
            case "consumer" -> BareConsumer.start(trial, (OrderSums) job);
            case "listener" -> Listeners.start(trial, job);
            case "streams" -> Streams.start(trial, (OrderSums) job);
            case "streams-receipts" -> StreamsReceipts.start(trial, (Transformation) job);
            case "streams-exactly-once" -> Streams.start(trial, (WindowSums) job);
            case "streams-deduplicated" -> StreamsDeduplicatedSums.start(trial, (MinuteSums) job);
            default -> throw new IllegalArgumentException("There is no peer named " + trial.contender());
        }
    }
}
