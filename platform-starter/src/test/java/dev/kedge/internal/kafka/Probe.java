package dev.kedge.internal.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.NonRetryableException;
import dev.kedge.Read;
import dev.kedge.Spout;
import dev.kedge.Tuple;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** What a replica's bolt has seen, and what the test has it do. Its beans are a spout of text and that bolt. */
final class Probe {

    static final Class<?>[] BEANS = {TextSpout.class, ProbeBolt.class};

    final Queue<Tuple> seen = new ConcurrentLinkedQueue<>();
    final Map<String, Tuple> held = new ConcurrentHashMap<>();

    /** The values whose tuples are kept in {@link #held}, unacked. */
    volatile Predicate<String> holds = value -> false;

    /** It may throw or block. */
    volatile Consumer<String> action = value -> {};

    static Probe holding(Predicate<String> which) {
        Probe probe = new Probe();
        probe.holds = which;
        return probe;
    }

    static Probe rejecting(Predicate<String> which) {
        Probe probe = new Probe();
        probe.action = value -> {
            if (which.test(value)) {
                throw new NonRetryableException("The amount is zero");
            }
        };
        return probe;
    }

    List<String> values() {
        return seen.stream().map(tuple -> tuple.payload(String.class)).toList();
    }

    void awaitValues(Collection<String> expected) {
        App.eventually().until(() -> seen.size() >= expected.size());
        assertThat(values()).containsExactlyInAnyOrderElementsOf(expected);
    }

    void awaitValues(String... expected) {
        awaitValues(List.of(expected));
    }

    Tuple awaitHeld(String value) {
        return App.eventually().until(() -> held.get(value), Objects::nonNull);
    }

    /** Holds nothing from now on. */
    void release() {
        synchronized (held) {
            holds = value -> false;
            held.values().forEach(Tuple::ack);
            held.clear();
        }
    }

    @Spout(name = "in", topics = "${in}")
    static class TextSpout {
        @Read
        String read(String value) {
            return value;
        }
    }

    @Bolt("probe")
    static class ProbeBolt {
        private final Probe probe;

        ProbeBolt(Probe probe) {
            this.probe = probe;
        }

        @Input(from = "in", manualAck = true)
        void take(String value, Tuple tuple) {
            probe.seen.add(tuple);
            probe.action.accept(value);
            synchronized (probe.held) {
                if (probe.holds.test(value)) {
                    probe.held.put(value, tuple);
                } else {
                    tuple.ack();
                }
            }
        }
    }
}
