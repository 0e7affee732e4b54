package dev.kedge.internal.assembly;

import dev.kedge.Letter;
import dev.kedge.internal.engine.Engine;
import dev.kedge.internal.engine.TaskFactory;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.spi.LetterStore;
import dev.kedge.internal.spi.WaitingLetters;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Finds the dead letters of each spout and outbox among the earlier features, and keeps count of them once someone has asked. */
public final class LetterFeature implements Feature, WaitingLetters {

    private final Supplier<Assembly> assembly;
    private volatile Map<String, LetterStore> stores = Map.of();
    private volatile Map<String, LetterCounter> counters = Map.of();
    private volatile boolean counting;

    public LetterFeature(Supplier<Assembly> assembly) {
        this.assembly = assembly;
    }

    @Override
    public void attach(Engine engine, TopologyDefinition definition) {
        Map<String, LetterStore> found = new LinkedHashMap<>();
        for (Component spout : engine.topology().components()) {
            if (spout.isSpout() || spout.kind() == Component.Kind.SINK) {
                assembly.get().features().stream()
                        .flatMap(feature -> feature.lettersOf(spout.name(), definition).stream())
                        .findFirst()
                        .ifPresent(store -> found.put(spout.name(), store));
            }
        }
        stores = found;
    }

    @Override
    public TaskFactory open(TaskFactory earlier, RunContext run) {
        Map<String, LetterCounter> made = new LinkedHashMap<>();
        stores.forEach((spout, store) ->
                made.put(spout, new LetterCounter(spout, store, run.definition().scheduler(), () -> counting)));
        counters = made;
        made.values().forEach(counter -> {
            counter.start();
            run.onClose(counter);
        });
        run.onClose(() -> counters = Map.of());
        return earlier;
    }

    /** Empty for a spout that has no letters. */
    Optional<LetterStore> storeOf(String spout) {
        Engine engine = assembly.get().engine();
        LetterStore store = stores.get(spout);
        if (store == null && engine.spout(spout).kind() == Component.Kind.BROADCAST_SPOUT) {
            throw new IllegalArgumentException(
                    "'" + spout + "' is a broadcast spout, which reads all its records again at each start");
        }
        return Optional.ofNullable(store);
    }

    /** Has a spout's letters counted again without delay. */
    void recount(String spout) {
        LetterCounter counter = counters.get(spout);
        if (counter != null) {
            counter.wake();
        }
    }

    @Override
    public List<String> spouts() {
        return List.copyOf(stores.keySet());
    }

    @Override
    public Map<String, Long> counts() {
        if (!counting) {
            counting = true;
            counters.values().forEach(LetterCounter::wake);
        }
        Map<String, Long> known = new LinkedHashMap<>();
        counters.forEach((spout, counter) -> {
            Long count = counter.count();
            if (count != null) {
                known.put(spout, count);
            }
        });
        return known;
    }

    @Override
    public Page page(String spout, @Nullable String after, Predicate<Letter> filter, int limit, int scanLimit) {
        Assert.isTrue(limit > 0 && scanLimit > 0, "A page's limits must be at least 1");
        Optional<LetterStore> store = storeOf(spout);
        if (store.isEmpty()) {
            return new Page(List.of(), 0, null);
        }
        try (LetterStore.Scan scan = store.get().scan(after)) {
            List<Letter> letters = new ArrayList<>();
            int scanned = 0;
            for (int records = 0; records < scanLimit && letters.size() < limit && scan.hasNext(); records++) {
                Letter letter = scan.next();
                if (letter != null) {
                    scanned++;
                    if (filter.test(letter)) {
                        letters.add(letter);
                    }
                }
            }
            return new Page(letters, scanned, scan.hasNext() ? scan.cursor() : null);
        }
    }
}
