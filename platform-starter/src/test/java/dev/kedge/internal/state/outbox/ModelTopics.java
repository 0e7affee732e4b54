package dev.kedge.internal.state.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kedge.RetryLaterException;
import dev.kedge.internal.assembly.OutboxTargets;
import dev.kedge.internal.assembly.TopologyDefinition;
import dev.kedge.internal.binding.Publication;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.spi.OutboundRecord;
import dev.kedge.internal.spi.TransactionalLog;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Topics that take transactions and fence their writers, on a virtual clock. A record's value is its payload's text. */
final class ModelTopics {

    private final Scheduler clock;
    private final Map<String, Topic> topics = new HashMap<>();

    /** Stands between each writer and its topic. */
    Hook hook = (request, work) -> work.run();

    Predicate<String> refuses = value -> false;

    interface Hook {
        void around(String request, Runnable work);
    }

    static final class Topic {
        final List<String> committed = new ArrayList<>();
        String position;
        int fencings;

        /** When the transaction began that holds readers up, if one does. */
        Long openSince;

        long longestOpen;
    }

    ModelTopics(Scheduler clock) {
        this.clock = clock;
    }

    Topic topic(String name) {
        return topics.computeIfAbsent(name, any -> new Topic());
    }

    OutboxTargets targets() {
        return new OutboxTargets() {
            @Override
            public Function<Delivery, OutboundRecord> outboundOf(
                    Publication publication, TopologyDefinition definition) {
                return tuple -> new OutboundRecord(
                        null, null, tuple.payload().toString().getBytes(UTF_8), List.of());
            }

            @Override
            public TransactionalLog logOf(Publication.Destination destination, String outbox) {
                return new Turn(topic(destination.topic()));
            }
        };
    }

    private final class Turn implements TransactionalLog {

        private final Topic topic;
        private int epoch;
        private List<String> values = List.of();
        private String position;

        Turn(Topic topic) {
            this.topic = topic;
        }

        private <T> CompletableFuture<T> request(String name, Supplier<T> work) {
            List<T> result = new ArrayList<>();
            try {
                hook.around(name, () -> result.add(work.get()));
                return CompletableFuture.completedFuture(result.get(0));
            } catch (RetryLaterException e) {
                return CompletableFuture.failedFuture(e);
            }
        }

        private void requireEpoch() {
            if (epoch != topic.fencings) {
                throw new RetryLaterException("Fenced");
            }
        }

        private boolean end() {
            if (topic.openSince != null) {
                topic.longestOpen = Math.max(topic.longestOpen, clock.nanoTime() - topic.openSince);
            }
            topic.openSince = null;
            return true;
        }

        @Override
        public CompletableFuture<?> fence() {
            return request("fence", () -> {
                epoch = ++topic.fencings;
                return end();
            });
        }

        @Override
        public CompletableFuture<Optional<String>> position() {
            return request("position", () -> Optional.ofNullable(topic.position));
        }

        @Override
        public CompletableFuture<List<Refusal>> send(List<OutboundRecord> records, String next) {
            return request("send", () -> {
                requireEpoch();
                topic.openSince = clock.nanoTime();
                position = next;
                values = records.stream()
                        .map(record -> new String(record.value(), UTF_8))
                        .toList();
                return IntStream.range(0, values.size())
                        .filter(index -> refuses.test(values.get(index)))
                        .limit(2)
                        .mapToObj(index -> new Refusal(index, new IllegalArgumentException("Too large")))
                        .toList();
            });
        }

        @Override
        public CompletableFuture<?> commit() {
            return request("commit", () -> {
                requireEpoch();
                topic.committed.addAll(values);
                topic.position = position;
                return end();
            });
        }

        @Override
        public CompletableFuture<?> abort() {
            return request("abort", () -> {
                requireEpoch();
                return end();
            });
        }

        @Override
        public void close() {}
    }
}
