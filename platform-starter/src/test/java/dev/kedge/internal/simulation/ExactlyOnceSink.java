package dev.kedge.internal.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;

import dev.kedge.internal.engine.Call;
import dev.kedge.internal.engine.Step;
import dev.kedge.internal.spi.OutboundRecord;
import dev.kedge.internal.spi.Outboxes;
import dev.kedge.internal.spi.TroubleLog;
import dev.kedge.internal.state.OutboxAppender;
import dev.kedge.internal.state.StateLedger;
import dev.kedge.internal.state.Storage;
import dev.kedge.internal.state.outbox.OutboxSender;
import dev.kedge.internal.state.outbox.TopicOutbox;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionStage;

/** A sink that publishes exactly once, in one run of one replica, on the real appender and sender. */
final class ExactlyOnceSink implements Step {

    private final Replica replica;
    private final Node node;
    private final TroubleLog troubles = new TroubleLog();
    private final OutboxSender sender;
    private final OutboxAppender appender;

    /** How many tuples the appender has yet to answer for. */
    private int waiting;

    ExactlyOnceSink(Replica replica, Node node, Storage storage, StateLedger.Upstream upstream) {
        World world = replica.world;
        this.replica = replica;
        this.node = node;
        TopicOutbox outbox = new TopicOutbox(
                world.database.connectToOutboxes(replica),
                storage.application(),
                node.name(),
                node.name(),
                world.dice.pick(1, 4_000, 1 << 20),
                replica.scheduler(),
                new Outboxes.Totals());
        this.sender =
                new OutboxSender(outbox, id -> world.published.topicOf(node).connect(replica), Set.of(), troubles);
        this.appender = new OutboxAppender(
                storage,
                node.name(),
                world.layout.declared.inputsOf(node.name()),
                upstream,
                Settings.RETENTION.toMillis(),
                outbox,
                world.dice.pick(1, 100),
                troubles);
        sender.start();
        appender.start();
    }

    /** A record's value is the number of the attempt that offered it. */
    @Override
    public CompletionStage<?> run(Call call) {
        Attempt attempt = new Attempt(replica, node, call);
        byte[] value = Integer.toString(attempt.number).getBytes(UTF_8);
        waiting++;
        return appender.add(call, new OutboundRecord(null, null, value, List.of()), false)
                .thenRun(() -> {
                    waiting--;
                    attempt.succeed();
                });
    }

    /** No tree waits for a tuple that is unanchored. */
    boolean isIdle() {
        return waiting == 0;
    }

    List<String> troubles() {
        return troubles.troubles();
    }

    void close() {
        appender.close();
        replica.scheduler().await(sender.drain(), ofMillis(replica.world.dice.pick(0, 2_000)));
        sender.close();
    }
}
