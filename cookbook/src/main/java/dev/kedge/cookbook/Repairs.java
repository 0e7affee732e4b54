package dev.kedge.cookbook;

import dev.kedge.StateStore;
import dev.kedge.TopologyOperations;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** What an operator's controller or a one-off job does once a bug is mended. */
record Repairs(StateStore store, TopologyOperations operations, Consumer<String> report) {
    Optional<Long> inspect() {
        Optional<Long> one = store.get("balance", "alice", Long.class);
        try (Stream<Map.Entry<String, Long>> all = store.scan("balance", String.class, Long.class)) {
            all.filter(entry -> entry.getValue() < 0).map(Map.Entry::getKey).forEach(report);
        }
        return one;
    }

    void forget() {
        operations.clearState("balance", "alice");
    }

    void priceAgain() {
        operations.replayDeadLetters("orders", letter -> "bill".equals(letter.component()), "price");
    }

    void recompute() {
        operations.resetAndReplay(Instant.parse("2030-01-01T00:00:00Z"), "balance");
    }
}
