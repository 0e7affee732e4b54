package dev.kedge.internal.window;

import dev.kedge.internal.engine.Feed;
import dev.kedge.internal.engine.FutureTimes;
import dev.kedge.internal.engine.Progress;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.scheduler.Scheduler;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** One spout's progress in one run: what its feeds tell, or else what can be seen of them. None until they all exist. */
final class SpoutProgress implements Progress {

    private final Component spout;
    private final Scheduler scheduler;
    private final List<WatchedFeed<?>> watched = new CopyOnWriteArrayList<>();
    private volatile @Nullable Progress told;
    private volatile FutureTimes restored = FutureTimes.EMPTY;

    SpoutProgress(Component spout, Scheduler scheduler) {
        this.spout = spout;
        this.scheduler = scheduler;
    }

    /** Returns the feed that the task must use. */
    <M> Feed<M> follow(Feed<M> feed, int task, Runnable changed) {
        Progress own = feed.progress();
        if (own != null) {
            told = own;
            return feed;
        }
        WatchedFeed<M> partition = new WatchedFeed<>(feed, String.valueOf(task), scheduler, changed);
        watched.add(partition);
        return partition;
    }

    /** Adds the times of an earlier run's future-dated messages to what can be seen. */
    void restore(FutureTimes earlier) {
        restored = earlier;
    }

    /** The times of the future-dated messages that have been seen or restored. */
    FutureTimes future() {
        long now = scheduler.currentTimeMillis();
        return WatchedFeed.read(watched, FutureTimes.EMPTY, now).partitions().stream()
                .map(Partition::future)
                .reduce(restored, (some, more) -> some.withAll(more, now));
    }

    @Override
    public @Nullable Reading latest() {
        Progress own = told;
        if (own != null) {
            return own.latest();
        }
        return watched.size() < spout.parallelism()
                ? null
                : WatchedFeed.read(watched, restored, scheduler.currentTimeMillis());
    }
}
