package dev.kedge.internal.assembly;

import dev.kedge.Letter;
import dev.kedge.Origin;
import dev.kedge.TopologyOperations;
import dev.kedge.internal.spi.LetterStore;
import dev.kedge.internal.spi.Reruns;
import dev.kedge.internal.spi.Resets;
import dev.kedge.internal.spi.StoredState;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.BeanFactory;

/** What an operator can do to the topology. */
public final class Operations implements TopologyOperations {

    private static final Logger LOG = LoggerFactory.getLogger(Operations.class);

    private final Assembly assembly;
    private final LetterFeature letters;
    private final BeanFactory beans;

    public Operations(Assembly assembly, LetterFeature letters, BeanFactory beans) {
        this.assembly = assembly;
        this.letters = letters;
        this.beans = beans;
    }

    @Override
    public void pause(String spout) {
        assembly.engine().pause(spout);
    }

    @Override
    public void resume(String spout) {
        assembly.engine().resume(spout);
    }

    @Override
    public long pending() {
        return assembly.engine().pending();
    }

    @Override
    public void giveUp(Origin record) {
        assembly.engine().giveUp(record);
    }

    @Override
    public Stream<Letter> deadLetters(String spout) {
        return letters.storeOf(spout).map(store -> streamOf(store.scan(null))).orElseGet(Stream::empty);
    }

    private static Stream<Letter> streamOf(LetterStore.Scan scan) {
        Spliterator<Letter> waiting = new Spliterators.AbstractSpliterator<>(Long.MAX_VALUE, Spliterator.ORDERED) {
            @Override
            public boolean tryAdvance(Consumer<? super Letter> action) {
                while (scan.hasNext()) {
                    Letter letter = scan.next();
                    if (letter != null) {
                        action.accept(letter);
                        return true;
                    }
                }
                return false;
            }
        };
        return StreamSupport.stream(waiting, false).onClose(scan::close);
    }

    @Override
    public long replayDeadLetters(String spout) {
        return write(spout, "replay of all dead letters", LetterStore::replayAll);
    }

    @Override
    public long replayDeadLetters(String spout, Predicate<Letter> which, String... runAgain) {
        Objects.requireNonNull(which, "which");
        List<String> bolts = List.of(runAgain);
        if (bolts.isEmpty()) {
            return write(spout, "replay of chosen dead letters", store -> store.replay(which, letter -> {}));
        }
        String name = assembly.engine().spout(spout).name();
        Consumer<Letter> rerun =
                stateful(Reruns.class, bolts + " cannot be run again").prepare(name, bolts);
        return write(
                spout,
                "replay, with " + bolts + " run again, of chosen dead letters",
                store -> store.replay(which, rerun));
    }

    @Override
    public long discardDeadLetters(String spout, Predicate<Letter> which) {
        Objects.requireNonNull(which, "which");
        return write(spout, "discarding of chosen dead letters", store -> store.discard(which));
    }

    private long write(String spout, String what, ToLongFunction<LetterStore> operation) {
        Optional<LetterStore> store = letters.storeOf(spout);
        if (store.isEmpty()) {
            return 0;
        }
        LOG.info("The {} of '{}' begins", what, spout);
        try {
            long count = operation.applyAsLong(store.get());
            LOG.info("The {} of '{}' has ended, after {} letters", what, spout, count);
            return count;
        } catch (RuntimeException e) {
            LOG.warn("The {} of '{}' has failed: {}", what, spout, e.toString());
            throw e;
        } finally {
            letters.recount(spout);
        }
    }

    @Override
    public void clearState(String bolt, @Nullable Object key) {
        stateful(StoredState.class, "'" + bolt + "' cannot be cleared").clearKey(bolt, key);
    }

    @Override
    public void resetAndReplay(Instant since, String... bolts) {
        Objects.requireNonNull(since, "since");
        stateful(Resets.class, List.of(bolts) + " cannot be reset").start(since, List.of(bolts));
    }

    /** A bean that comes with state, once the engine that it works on exists. */
    private <T> T stateful(Class<T> type, String refusal) {
        assembly.afterSingletonsInstantiated();
        return beans.getBeanProvider(type).getIfAvailable(() -> {
            throw new IllegalArgumentException(refusal + ", since this application has no support for state");
        });
    }
}
