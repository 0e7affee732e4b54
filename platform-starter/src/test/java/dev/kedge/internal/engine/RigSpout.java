package dev.kedge.internal.engine;

import dev.kedge.Origin;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Keys;
import dev.kedge.internal.graph.Stream;
import dev.kedge.internal.scheduler.Scheduler;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * A spout of a {@link Rig}, with a log behind it like a topic's: one partition for each task. Each run, and each
 * revocation, delivers again what has not finished. Thread-safe.
 */
public final class RigSpout {

    private final String name;
    private final List<Partition> partitions = new ArrayList<>();
    private final List<Outcome> outcomes = new ArrayList<>();
    private final List<Letter> letters = new ArrayList<>();
    private Component.Kind kind = Component.Kind.SPOUT;
    private Stream stream = Stream.of(Stream.DEFAULT, Item.class);
    private String keyField = "key";
    private String timeField;
    private Step reader;
    private UnaryOperator<Object> orderKey = value -> value instanceof Item item ? item.key() : null;
    private RetryRules retry = Rig.RETRY;
    private boolean awaitsAcks;
    private Runnable onPoll = () -> {};
    private BiFunction<Object, Failure, CompletionStage<?>> letterbox =
            (value, failure) -> CompletableFuture.completedStage(null);
    private BiConsumer<Message, Boolean> listener = (message, deadLettered) -> {};
    private int closes;

    /** One delivery of a record. A new assignment makes another. */
    public record Message(int partition, int offset, int assignment, Object value) {}

    public record Outcome(Object value, long eventTime, boolean deadLettered) {}

    public record Letter(Object value, Failure failure) {}

    RigSpout(String name) {
        this.name = name;
        tasks(1);
    }

    public RigSpout tasks(int parallelism) {
        while (partitions.size() < parallelism) {
            partitions.add(new Partition(partitions.size()));
        }
        return this;
    }

    public RigSpout broadcast() {
        kind = Component.Kind.BROADCAST_SPOUT;
        return this;
    }

    /** Either field may be null. */
    public RigSpout emits(Stream output, String key, String time) {
        stream = output;
        keyField = key;
        timeField = time;
        return this;
    }

    /** Has messages go through a reader, as Kafka's do. The payload of its calls is a {@link Message}. */
    public RigSpout reader(RigBolt.Action read) {
        reader = read.asStep();
        return this;
    }

    /** Gives the key by which messages wait for the reader; at first an item's. */
    public RigSpout orderedBy(UnaryOperator<Object> keyOfValue) {
        orderKey = keyOfValue;
        return this;
    }

    public RigSpout retry(RetryRules rules) {
        retry = rules;
        return this;
    }

    /** As a source that may be waiting for an ack before it emits again. */
    public RigSpout awaitingAcks() {
        awaitsAcks = true;
        return this;
    }

    public RigSpout onPoll(Runnable action) {
        onPoll = action;
        return this;
    }

    /** Hears each message that finishes, and whether by a dead letter. */
    public RigSpout onFinished(BiConsumer<Message, Boolean> next) {
        listener = next;
        return this;
    }

    /** Writes the dead letters, which are otherwise confirmed at once. */
    public RigSpout letterbox(BiFunction<Object, Failure, CompletionStage<?>> writer) {
        letterbox = writer;
        return this;
    }

    /** Sends an item of each name, all with one key. */
    public RigSpout send(Object key, String... names) {
        for (String each : names) {
            append(0, new Item(key, each));
        }
        return this;
    }

    /** Sends items named "0", "1" and so on, each with a key of its own. */
    public RigSpout sendMany(int count) {
        IntStream.range(0, count).forEach(i -> send(i, String.valueOf(i)));
        return this;
    }

    public synchronized Origin append(int partition, Object value) {
        Partition target = partitions.get(partition);
        target.log.add(value);
        target.wake();
        return new Origin(name, name, partition, target.log.size() - 1);
    }

    /** Takes a partition away and gives it back, in its task's next poll. */
    public synchronized void revoke(int partition, Runnable then) {
        partitions.get(partition).afterRevocation.add(then);
        partitions.get(partition).wake();
    }

    public synchronized boolean isRevoking() {
        return partitions.stream().anyMatch(partition -> !partition.afterRevocation.isEmpty());
    }

    /** Makes the next run or assignment deliver finished records too, as if they had not been committed. */
    public synchronized void uncommit(int partition, int fromOffset) {
        BitSet finished = partitions.get(partition).finished;
        finished.clear(fromOffset, Math.max(fromOffset, finished.length()));
    }

    public synchronized List<Outcome> outcomes() {
        return List.copyOf(outcomes);
    }

    /** The values that were fully processed, as text, in that order. */
    public List<String> acked() {
        return finished(false);
    }

    /** The values whose dead letters were confirmed, as text, in that order. */
    public List<String> deadLettered() {
        return finished(true);
    }

    private List<String> finished(boolean deadLettered) {
        return outcomes().stream()
                .filter(outcome -> outcome.deadLettered() == deadLettered)
                .map(outcome -> outcome.value().toString())
                .toList();
    }

    /** Every attempt at writing a dead letter. */
    public synchronized List<Letter> letters() {
        return List.copyOf(letters);
    }

    public synchronized int unfinished() {
        return partitions.stream()
                .mapToInt(partition -> partition.log.size() - partition.finished.cardinality())
                .sum();
    }

    public synchronized int closes() {
        return closes;
    }

    /** Task 0, as its feed sees it in this run. */
    public synchronized Intake<Message> intake() {
        return partitions.get(0).intake;
    }

    Component component() {
        return new Component(name, kind, name, partitions.size(), 1, List.of(stream), keyField, timeField);
    }

    TaskFactory.OfSpout<Message> parts(int task) {
        return new TaskFactory.OfSpout<>(
                partitions.get(task), reader == null ? null : Handler.of(reader, Handler.Mode.AUTO, retry), retry);
    }

    private final class Partition implements Feed<Message> {

        final List<Object> log = new ArrayList<>();
        final BitSet finished = new BitSet();
        final List<Runnable> afterRevocation = new ArrayList<>();
        Intake<Message> intake;

        private final int index;
        private final Set<Message> inFlight = new HashSet<>();
        private int assignment;
        private int position;

        Partition(int index) {
            this.index = index;
        }

        void wake() {
            if (intake != null) {
                intake.wake();
            }
        }

        @Override
        public void open(Intake<Message> task) {
            synchronized (RigSpout.this) {
                intake = task;
                assign();
            }
        }

        private void assign() {
            inFlight.clear();
            assignment++;
            position = 0;
        }

        @Override
        public long poll() {
            onPoll.run();
            synchronized (RigSpout.this) {
                if (!afterRevocation.isEmpty()) {
                    intake.revoke(message -> true);
                    assign();
                    afterRevocation.forEach(Runnable::run);
                    afterRevocation.clear();
                }
                while (intake.room() > 0 && finished.nextClearBit(position) < log.size()) {
                    int offset = finished.nextClearBit(position);
                    position = offset + 1;
                    deliver(new Message(index, offset, assignment, log.get(offset)));
                }
                if (kind == Component.Kind.BROADCAST_SPOUT && finished.cardinality() == log.size()) {
                    intake.caughtUp();
                }
            }
            return Scheduler.NEVER;
        }

        @Override
        public boolean isHeldBack() {
            return awaitsAcks;
        }

        private void deliver(Message message) {
            inFlight.add(message);
            if (reader == null) {
                intake.emit(message, message.value());
            } else {
                Object key = orderKey.apply(message.value());
                intake.admit(message, key == null ? null : Keys.canonical(key));
            }
        }

        @Override
        public void finished(Message message, long eventTime, boolean deadLettered) {
            synchronized (RigSpout.this) {
                if (!inFlight.remove(message)) {
                    throw new AssertionError(message + " finished twice, or after it was revoked");
                }
                finished.set(message.offset());
                outcomes.add(new Outcome(message.value(), eventTime, deadLettered));
                listener.accept(message, deadLettered);
            }
        }

        @Override
        public CompletionStage<?> deadLetter(Message message, Failure failure) {
            synchronized (RigSpout.this) {
                letters.add(new Letter(message.value(), failure));
            }
            return letterbox.apply(message.value(), failure);
        }

        @Override
        public String id(Message message) {
            return name + "-" + index + "@" + message.offset();
        }

        @Override
        public Origin origin(Message message, long sequence) {
            return new Origin(name, name, index, message.offset());
        }

        @Override
        public void close() {
            synchronized (RigSpout.this) {
                closes++;
            }
        }
    }
}
