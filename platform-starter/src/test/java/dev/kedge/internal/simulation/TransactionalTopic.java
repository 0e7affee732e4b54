package dev.kedge.internal.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import dev.kedge.RetryLaterException;
import dev.kedge.internal.spi.OutboundRecord;
import dev.kedge.internal.spi.TransactionalLog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * A topic with one transactional id, as its brokers keep it. A request takes effect when it arrives, which may be after
 * its sender has given up on it, or has died.
 */
final class TransactionalTopic {

    /** What a {@code read_committed} consumer sees. */
    final List<OutboundRecord> committed = new ArrayList<>();

    /** The values that it has ever refused. */
    final Set<String> refused = new HashSet<>();

    private final World world;
    private final Agenda agenda;

    /** The longest outlasts a simulation, so only a fencing ends the transaction of a dead writer. */
    private final Duration timeout;

    /** The values that it refuses until an operator has looked at their letters. */
    private final Set<String> refusing = new HashSet<>();

    /** Requests that are slow to arrive. Their worst moment is just before a fencing, which chance alone seldom hits. */
    private final Set<Runnable> stragglers = new LinkedHashSet<>();

    private int epoch;
    private Transaction open;
    private String position;

    /** @param failed whether a record was refused, so that it can only be aborted */
    private record Transaction(List<OutboundRecord> records, String position, boolean failed) {}

    TransactionalTopic(World world) {
        this.world = world;
        this.agenda = new Agenda(world.clock);
        this.timeout = world.dice.pick(ofSeconds(1), ofSeconds(10), ofDays(30));
    }

    static String valueOf(OutboundRecord record) {
        return new String(record.value(), UTF_8);
    }

    void stopRefusing(String value) {
        refusing.remove(value);
    }

    boolean holdsReadersUp() {
        return open != null && !open.records().isEmpty();
    }

    TransactionalLog connect(Replica replica) {
        return new Writer(replica);
    }

    /** Aborts the open transaction, and shuts its writer out. */
    private int nextEpoch() {
        open = null;
        return ++epoch;
    }

    private List<TransactionalLog.Refusal> begin(List<OutboundRecord> records, String newPosition) {
        if (open != null) {
            throw world.broken(new AssertionError("A transaction began inside another"));
        }
        List<TransactionalLog.Refusal> refusals = new ArrayList<>();
        for (int index = 0; index < records.size(); index++) {
            String value = valueOf(records.get(index));
            if (world.fault(0.5)) {
                refusing.add(value);
                refused.add(value);
            }
            // A producer does not always learn of all the bad records at once.
            if (refusing.contains(value) && (refusals.isEmpty() || world.dice.chance(0.5))) {
                world.note(Event.RECORD_REFUSED);
                refusals.add(new TransactionalLog.Refusal(index, Faults.FATAL));
            }
        }
        Transaction begun = new Transaction(List.copyOf(records), newPosition, !refusals.isEmpty());
        open = begun;
        agenda.after(timeout, () -> expire(begun));
        return refusals;
    }

    @SuppressWarnings("ReferenceEquality") // A transaction that is tried again is equal to the first.
    private void expire(Transaction transaction) {
        if (open == transaction) {
            world.note(Event.TRANSACTION_TIMED_OUT);
            nextEpoch();
        }
    }

    private void arrive(Runnable straggler) {
        if (stragglers.remove(straggler)) {
            straggler.run();
        }
    }

    private void commitOpen() {
        if (open == null || open.failed()) {
            throw world.broken(new AssertionError("There is no transaction that can be committed"));
        }
        committed.addAll(open.records());
        position = open.position();
        open = null;
    }

    private final class Writer implements TransactionalLog {
        private final Replica replica;
        private int ownEpoch;

        Writer(Replica replica) {
            this.replica = replica;
        }

        @Override
        public CompletableFuture<?> fence() {
            return request(() -> {
                if (world.dice.chance(0.5)) {
                    List.copyOf(stragglers).forEach(TransactionalTopic.this::arrive);
                }
                ownEpoch = nextEpoch();
                return true;
            });
        }

        @Override
        public CompletableFuture<Optional<String>> position() {
            return request(() -> Optional.ofNullable(position));
        }

        @Override
        public CompletableFuture<List<Refusal>> send(List<OutboundRecord> records, String newPosition) {
            return request(() -> {
                requireEpoch();
                return begin(records, newPosition);
            });
        }

        @Override
        public CompletableFuture<?> commit() {
            replica.perhapsKill(0.3, Event.KILLED_IN_TRANSACTION);
            CompletableFuture<?> result = request(() -> {
                requireEpoch();
                commitOpen();
                return true;
            });
            replica.perhapsKill(0.3, Event.KILLED_IN_TRANSACTION);
            return result;
        }

        @Override
        public CompletableFuture<?> abort() {
            return request(() -> {
                requireEpoch();
                open = null;
                return true;
            });
        }

        /** A real producer tries to abort, but nothing may depend on that. */
        @Override
        public void close() {}

        private void requireEpoch() {
            if (ownEpoch != epoch) {
                world.note(Event.WRITER_FENCED);
                throw Faults.OUTAGE;
            }
        }

        private <T> CompletableFuture<T> request(Supplier<T> effect) {
            CompletableFuture<T> result = new CompletableFuture<>();
            if (!replica.isAlive()) {
                return result;
            }
            boolean givesUp = world.fault();
            if (givesUp) {
                world.note(Event.UNCERTAIN_TRANSACTION);
                replica.later(() -> result.completeExceptionally(Faults.OUTAGE));
            }
            Runnable arrival = () -> {
                Optional<T> answer = answerTo(effect);
                if (!givesUp) {
                    replica.later(() -> answer.ifPresentOrElse(
                            result::complete, () -> result.completeExceptionally(Faults.OUTAGE)));
                }
            };
            if (world.fault() || (givesUp && world.dice.chance(0.5))) {
                stragglers.add(arrival);
                agenda.after(ofSeconds(5), () -> arrive(arrival));
            } else {
                agenda.after(ofMillis(world.dice.pick(0, 1, 30)), arrival);
            }
            return result;
        }

        /** Empty if the request fails. */
        private <T> Optional<T> answerTo(Supplier<T> effect) {
            try {
                return world.broker.isDown() || world.fault(0.3) ? Optional.empty() : Optional.of(effect.get());
            } catch (RetryLaterException fenced) {
                return Optional.empty();
            }
        }
    }
}
