package dev.kedge.benchmark.job;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** This JVM's one job, for a framework that serializes its components, which therefore cannot be handed it. */
public final class RunningJob {

    private static volatile @Nullable Job job;

    private RunningJob() {}

    static void set(Job started) {
        job = started;
    }

    public static <J extends Job> J as(Class<J> type) {
        return type.cast(Objects.requireNonNull(job));
    }
}
