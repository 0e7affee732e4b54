package dev.kedge.test;

import dev.kedge.Origin;
import dev.kedge.internal.engine.BranchReplay;
import dev.kedge.internal.engine.Failure;
import dev.kedge.internal.engine.Feed;
import dev.kedge.internal.engine.Intake;
import dev.kedge.internal.scheduler.Scheduler;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Feeds one spout task what the test sends. */
final class SentFeed implements Feed<Sent> {

    private final Queue<Sent> waiting = new ArrayDeque<>();
    private final BiFunction<Sent, Failure, CompletionStage<?>> deadLetters;
    private final List<Sent> open = new ArrayList<>();
    private BranchReplay.Gate gate = BranchReplay.Gate.OPEN;
    private @Nullable Intake<Sent> intake;

    SentFeed(BiFunction<Sent, Failure, CompletionStage<?>> deadLetters) {
        this.deadLetters = deadLetters;
    }

    void add(Sent sent) {
        waiting.add(sent);
        if (intake != null) {
            intake.wake();
        }
    }

    List<Sent> unfinished() {
        return Stream.concat(open.stream(), waiting.stream()).toList();
    }

    boolean isIdle() {
        return open.isEmpty();
    }

    @Override
    public void obey(BranchReplay.Gate given) {
        gate = given;
    }

    @Override
    public long replayOf(Sent sent) {
        return sent.replay();
    }

    @Override
    public void open(Intake<Sent> given) {
        intake = given;
        given.caughtUp();
        gate.whenChanged(given::wake);
    }

    @Override
    public long poll() {
        Intake<Sent> task = Objects.requireNonNull(intake);
        while (gate.isOpen() && task.room() > 0 && !waiting.isEmpty()) {
            Sent next = waiting.remove();
            open.add(next);
            task.admit(next, next.canonicalKey());
        }
        return Scheduler.NEVER;
    }

    @Override
    public void finished(Sent sent, long eventTime, boolean deadLettered) {
        open.remove(sent);
    }

    @Override
    public CompletionStage<?> deadLetter(Sent sent, Failure failure) {
        return deadLetters.apply(sent.inReplay(BranchReplay.NO_ID), failure);
    }

    @Override
    public String id(Sent sent) {
        return sent.id();
    }

    @Override
    public Origin origin(Sent sent, long sequence) {
        return sent.origin();
    }

    @Override
    public long timestamp(Sent sent) {
        return sent.timestamp();
    }
}
