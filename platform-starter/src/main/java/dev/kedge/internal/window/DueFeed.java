package dev.kedge.internal.window;

import dev.kedge.Origin;
import dev.kedge.internal.engine.Failure;
import dev.kedge.internal.engine.Feed;
import dev.kedge.internal.engine.Intake;
import dev.kedge.internal.scheduler.Scheduler;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Opens a tree for each pane or expired value that the {@link DueSender} hands over, and hands back those that end. */
final class DueFeed implements Feed<Due> {

    private final String spout;
    private final BiFunction<Due, Failure, CompletionStage<?>> deadLetters;
    private final Runnable wakeSender;
    private final Queue<Due> ready = new ConcurrentLinkedQueue<>();
    private final Queue<Ended> ended = new ConcurrentLinkedQueue<>();
    private volatile @Nullable Intake<Due> intake;
    private volatile BiFunction<Due, Failure, CompletionStage<?>> beforeDeadLetter =
            (due, failure) -> CompletableFuture.completedStage(null);

    private record Ended(Due due, boolean deadLettered) {}

    DueFeed(String spout, BiFunction<Due, Failure, CompletionStage<?>> deadLetters, Runnable wakeSender) {
        this.spout = spout;
        this.deadLetters = deadLetters;
        this.wakeSender = wakeSender;
    }

    /** A letter is written only once that stage has completed. */
    void beforeDeadLetters(BiFunction<Due, Failure, CompletionStage<?>> action) {
        beforeDeadLetter = action;
    }

    /** For the sender's thread. */
    void offer(List<Due> due) {
        ready.addAll(due);
        Intake<Due> task = intake;
        if (task != null) {
            task.wake();
        }
    }

    /** For the sender's thread. */
    void takeEnded(List<Due> delivered, List<Due> dead) {
        for (Ended next = ended.poll(); next != null; next = ended.poll()) {
            (next.deadLettered() ? dead : delivered).add(next.due());
        }
    }

    @Override
    public void open(Intake<Due> task) {
        intake = task;
    }

    @Override
    public long poll() {
        Intake<Due> task = intake;
        while (task != null && task.room() > 0 && !ready.isEmpty()) {
            Due due = ready.remove();
            task.emit(due, Objects.requireNonNullElse(due.firing(), due.value()));
        }
        return Scheduler.NEVER;
    }

    @Override
    public void finished(Due due, long eventTime, boolean deadLettered) {
        ended.add(new Ended(due, deadLettered));
        wakeSender.run();
    }

    @Override
    public CompletionStage<?> deadLetter(Due due, Failure failure) {
        return beforeDeadLetter.apply(due, failure).thenCompose(done -> deadLetters.apply(due, failure));
    }

    @Override
    public String id(Due due) {
        return due.id();
    }

    @Override
    public Origin origin(Due due, long sequence) {
        return new Origin(spout, null, 0, sequence);
    }

    @Override
    public long timestamp(Due due) {
        return due.eventTime();
    }
}
