package dev.kedge.internal.state;

import static dev.kedge.internal.engine.Progress.NONE;

import dev.kedge.Origin;
import dev.kedge.internal.engine.BranchReplay;
import dev.kedge.internal.engine.Failure;
import dev.kedge.internal.engine.Feed;
import dev.kedge.internal.engine.FutureTimes;
import dev.kedge.internal.engine.Intake;
import dev.kedge.internal.engine.Progress;
import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.spi.Rewinds;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;

/** A topic and its consumer group on the virtual clock. Each partition is read by the replica that it is given to. */
public final class FakeTopic implements Progress {

    private static final long COMMIT_MILLIS = 200;

    private final String name;
    private final Cluster cluster;
    private final List<Log> logs = new ArrayList<>();
    private final List<Consumer> consumers = new ArrayList<>();
    private final List<Entry> deadLetters = new ArrayList<>();
    private final List<Throwable> causes = new ArrayList<>();
    private boolean down;

    /** @param first the offset that it had before it was a dead letter */
    private record Entry(String id, int partition, int offset, int first, long writtenAt, Object value) {}

    private static final class Log {
        final List<Entry> records = new ArrayList<>();
        Cluster.Replica owner;
        int generation;
        boolean paused;
        int committed;
        long replay;
        int until;
        long eventTime = NONE;
        long lastDated = NONE;
        FutureTimes future = FutureTimes.EMPTY;
    }

    FakeTopic(String name, Cluster cluster) {
        this.name = name;
        this.cluster = cluster;
        partitions(1);
    }

    public FakeTopic partitions(int count) {
        while (logs.size() < count) {
            logs.add(new Log());
        }
        return this;
    }

    public FakeTopic send(Object... values) {
        return sendTo(0, values);
    }

    public FakeTopic sendTo(int partition, Object... values) {
        for (Object value : values) {
            append(
                    partition,
                    name + ':' + partition + ':' + logs.get(partition).records.size() + ":0",
                    value);
        }
        return this;
    }

    /** Sends a record whose id is not of the form that Kafka's have. */
    public FakeTopic sendAs(String id, Object value) {
        append(0, id, value);
        return this;
    }

    private void append(int partition, String id, Object value) {
        append(partition, id, logs.get(partition).records.size(), value);
    }

    private void append(int partition, String id, int first, Object value) {
        List<Entry> records = logs.get(partition).records;
        records.add(
                new Entry(id, partition, records.size(), first, cluster.now().toEpochMilli(), value));
        wake();
    }

    /** Moves a partition; its new owner starts from the commit. With no owner, the first replica to look takes it. */
    public void give(int partition, Cluster.Replica owner) {
        logs.get(partition).owner = owner;
        logs.get(partition).generation++;
        wake();
    }

    /** Forgets all commits, as an operator's reset does. */
    public void rewind() {
        for (Log log : logs) {
            log.committed = 0;
            log.eventTime = NONE;
            log.lastDated = NONE;
            log.future = FutureTimes.EMPTY;
            log.generation++;
            log.replay = BranchReplay.NO_ID;
            log.until = 0;
        }
        wake();
    }

    /** Takes a replica's partitions, as its group does when it has been silent for too long. */
    public void evict(Cluster.Replica replica) {
        for (int partition = 0; partition < logs.size(); partition++) {
            if (logs.get(partition).owner == replica) {
                give(partition, null);
            }
        }
    }

    List<Rewinds.Range> plan(Instant since) {
        List<Rewinds.Range> ranges = new ArrayList<>();
        for (Log log : logs) {
            long from = log.records.stream()
                    .takeWhile(record -> record.writtenAt() < since.toEpochMilli())
                    .count();
            ranges.add(new Rewinds.Range(name, name, ranges.size(), Math.min(from, log.committed), log.committed));
        }
        return ranges;
    }

    boolean hasStopped() {
        return logs.stream().allMatch(log -> log.owner == null || !log.owner.isAlive());
    }

    void rewind(Rewinds.Range range, long replay) {
        Log log = logs.get(range.partition());
        if (log.replay != replay) {
            if (!hasStopped()) {
                throw new IllegalStateException("The group has members");
            }
            log.replay = replay;
            log.until = log.committed;
            log.generation++;
            if (range.from() < log.committed) {
                log.committed = (int) range.from();
                log.eventTime = NONE;
                log.lastDated = NONE;
            }
        }
    }

    long remaining(Rewinds.Range range) {
        return Math.max(0, range.until() - logs.get(range.partition()).committed);
    }

    public void pause(int partition, boolean paused) {
        logs.get(partition).paused = paused;
        wake();
    }

    public void setDown(boolean isDown) {
        down = isDown;
        wake();
    }

    /** Appends them again under their first ids. */
    public void replayDeadLetters() {
        deadLetters.forEach(letter -> append(letter.partition(), letter.id(), letter.first(), letter.value()));
        deadLetters.clear();
        causes.clear();
    }

    public List<Throwable> deadLetters() {
        return causes;
    }

    public int lag() {
        return logs.stream().mapToInt(log -> log.records.size() - log.committed).sum();
    }

    void wake() {
        consumers.forEach(consumer -> consumer.intake.wake());
    }

    @Override
    public Reading latest() {
        List<Partition> partitions = new ArrayList<>();
        for (Log log : logs) {
            partitions.add(new Partition(
                    "p" + partitions.size(),
                    log.committed,
                    log.records.size(),
                    log.eventTime,
                    log.lastDated,
                    log.future));
        }
        return down ? null : new Reading(cluster.now().toEpochMilli(), partitions);
    }

    Feed<?> consumer(Cluster.Replica replica) {
        return new Consumer(replica);
    }

    private record Read(Entry record, Assignment assignment) {}

    private static final class Assignment {
        final Map<Integer, Long> finished = new HashMap<>();
        int generation;
        int next;
    }

    private final class Consumer implements Feed<Read> {
        private final Cluster.Replica replica;
        private final Map<Log, Assignment> assigned = new HashMap<>();
        private Intake<Read> intake;
        private long committedAt;
        private BranchReplay.Gate gate = BranchReplay.Gate.OPEN;

        Consumer(Cluster.Replica replica) {
            this.replica = replica;
        }

        @Override
        public void obey(BranchReplay.Gate given) {
            gate = given;
        }

        @Override
        public long replayOf(Read read) {
            Log log = logs.get(read.record().partition());
            return read.record().offset() < log.until ? log.replay : BranchReplay.NO_ID;
        }

        @Override
        public void open(Intake<Read> given) {
            intake = given;
            consumers.add(this);
        }

        @Override
        public long poll() {
            long now = cluster.now().toEpochMilli();
            boolean commits = now - committedAt >= COMMIT_MILLIS;
            committedAt = commits ? now : committedAt;
            // In order, so that the first partition is read to its end before the second is begun.
            for (Log log : down ? List.<Log>of() : logs) {
                Assignment assignment = assignmentOf(log);
                while (assignment != null
                        && !log.paused
                        && gate.isOpen()
                        && assignment.next < log.records.size()
                        && intake.room() > 0) {
                    Entry record = log.records.get(assignment.next++);
                    intake.emit(new Read(record, assignment), record.value());
                }
                if (assignment != null && commits) {
                    commit(log, assignment);
                }
                if (assignment != null && !gate.isOpen() && log.committed == assignment.next) {
                    give(logs.indexOf(log), null);
                }
            }
            return lag() == 0 && !cluster.isResetting()
                    ? Scheduler.NEVER
                    : TimeUnit.MILLISECONDS.toNanos(COMMIT_MILLIS);
        }

        private Assignment assignmentOf(Log log) {
            if ((log.owner == null || !log.owner.isAlive()) && gate.admits(log.replay)) {
                log.owner = replica;
            }
            Assignment old = assigned.get(log);
            if (old != null && (log.owner != replica || old.generation != log.generation)) {
                intake.revoke(read -> read.assignment() == old);
                assigned.remove(log);
            }
            if (log.owner == replica && !assigned.containsKey(log)) {
                Assignment fresh = new Assignment();
                fresh.generation = log.generation;
                fresh.next = log.committed;
                assigned.put(log, fresh);
            }
            return assigned.get(log);
        }

        private void commit(Log log, Assignment assignment) {
            for (Long time; (time = assignment.finished.remove(log.committed)) != null; log.committed++) {
                log.eventTime = Math.max(log.eventTime, time);
                log.lastDated = time == NONE ? log.lastDated : log.committed;
            }
        }

        @Override
        public void finished(Read read, long eventTime, boolean deadLettered) {
            long credited = Progress.creditedTime(
                    eventTime, read.record().writtenAt(), cluster.now().toEpochMilli());
            read.assignment().finished.put(read.record().offset(), credited);
            Log log = logs.get(read.record().partition());
            log.future = log.future.with(eventTime, cluster.now().toEpochMilli());
        }

        @Override
        public CompletionStage<?> deadLetter(Read read, Failure failure) {
            deadLetters.add(read.record());
            causes.add(failure.cause());
            return CompletableFuture.completedStage(null);
        }

        @Override
        public String id(Read read) {
            return read.record().id();
        }

        @Override
        public Origin origin(Read read, long sequence) {
            return new Origin(
                    name, name, read.record().partition(), read.record().first());
        }

        @Override
        public long timestamp(Read read) {
            return read.record().writtenAt();
        }

        @Override
        public Progress progress() {
            return FakeTopic.this;
        }

        @Override
        public void close() {
            consumers.remove(this);
            logs.stream().filter(log -> log.owner == replica).forEach(log -> log.owner = null);
            wake();
        }
    }
}
