package dev.kedge.internal.kafka.deadletter;

import dev.kedge.Letter;
import dev.kedge.internal.kafka.Clients;
import dev.kedge.internal.kafka.Connections;
import dev.kedge.internal.kafka.Subscription;
import dev.kedge.internal.spi.LetterStore;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.Consumer;
import org.jspecify.annotations.Nullable;

/** The dead letters of a Kafka spout or a hop. All but counting works whether or not the topology is running. */
final class TopicLetters implements LetterStore {

    private final Replays replays;
    private final Clients clients;
    private final Subscription subscription;
    private final Function<Connections, ReplayRoute> route;
    private final TopicLetter.Factory factory;
    private final WaitingCount waiting;

    TopicLetters(
            Replays replays,
            Clients clients,
            Subscription subscription,
            Function<Connections, ReplayRoute> route,
            TopicLetter.Factory factory) {
        this.replays = replays;
        this.clients = clients;
        this.subscription = subscription;
        this.route = route;
        this.factory = factory;
        this.waiting = new WaitingCount(ReplayGroup.of(subscription), factory.reader());
    }

    @Override
    public Scan scan(@Nullable String cursor) {
        Map<String, Long> from = TopicScan.parse(cursor);
        Consumer<byte[], byte[]> consumer = clients.letterBrowser(subscription, ReplayGroup.of(subscription));
        try (Connections own = replays.connect();
                ReplayHistory history = historyOver(own)) {
            return new TopicScan(route.apply(own).from(), from, factory, consumer, history);
        } catch (RuntimeException e) {
            consumer.close();
            throw new IllegalStateException(
                    "The dead letters of '%s' cannot be read: %s".formatted(subscription.spout(), e.getMessage()), e);
        }
    }

    @Override
    public long count() {
        Connections running = replays.running();
        try (ReplayHistory history = historyOver(running)) {
            return waiting.count(route.apply(running).from(), running.readingAdmin(), history);
        }
    }

    @Override
    public long replay(Predicate<Letter> which, java.util.function.Consumer<Letter> beforeSending) {
        return run(new Selection(which, beforeSending));
    }

    @Override
    public long replayAll() {
        return run(Selection.ALL);
    }

    @Override
    public long discard(Predicate<Letter> which) {
        return run(new Selection(which, null));
    }

    /** Callers in one replica take turns here, which is quicker than in the group. */
    private synchronized long run(Selection selection) {
        ReplayReport report = replays.newReport(subscription.spout());
        try (Connections own = replays.connect();
                ReplayHistory history = historyOver(own);
                Consumer<byte[], byte[]> consumer =
                        clients.replayConsumer(subscription, ReplayGroup.of(subscription))) {
            return new ReplayCall(new PartitionReplay.Call(
                            subscription,
                            route.apply(own),
                            factory,
                            selection,
                            report,
                            consumer,
                            own,
                            history,
                            new LongAdder()))
                    .run();
        }
    }

    private ReplayHistory historyOver(Connections connections) {
        return new ReplayHistory(subscription, replays.settings(), clients, connections);
    }
}
