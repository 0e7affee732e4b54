package dev.kedge.internal.simulation;

import dev.kedge.Grouping;
import dev.kedge.Origin;
import dev.kedge.internal.engine.Failure;
import dev.kedge.internal.engine.Feed;
import dev.kedge.internal.engine.Intake;
import dev.kedge.internal.engine.Progress;
import dev.kedge.internal.kafka.consumer.KafkaMessage;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.function.Predicate;

/**
 * Enters a real feed's messages in the account. It also gives a record what its bytes would: the token that it holds,
 * its first id and origin if it is a replayed dead letter, and its tuple's id, origins and time if it is in a hop.
 */
final class AccountedFeed<M> implements Feed<M>, Intake<M> {

    private final World world;
    private final Replica replica;
    private final Node spout;
    private final Feed<M> feed;

    /** Null for the feed of panes or timers. */
    private final Member member;

    private final Map<M, Root> open = new LinkedHashMap<>();
    private Intake<M> task;

    AccountedFeed(Replica replica, Node spout, Feed<M> feed, Member member) {
        this.world = replica.world;
        this.replica = replica;
        this.spout = spout;
        this.feed = feed;
        this.member = member;
    }

    List<Root> openRoots() {
        return List.copyOf(open.values());
    }

    @Override
    public void open(Intake<M> intake) {
        task = intake;
        feed.open(this);
    }

    @Override
    public long poll() {
        return feed.poll();
    }

    @Override
    public boolean isHeldBack() {
        return feed.isHeldBack();
    }

    @Override
    public void admit(M message, Object orderKey) {
        Token token = recordOf(message).token.copy();
        if (spout.style() == Node.Style.EMITTER) {
            enter(message, token, token, world.layout.receivers(spout, 0));
            task.emit(message, token);
        } else {
            enter(message, message, token, List.of(new Layout.Receiver(spout, Grouping.INHERIT, 1)));
            task.admit(message, orderKey);
        }
    }

    @Override
    public void emit(M message, Object due) {
        enter(message, due, StatefulMethods.tokenOf(world, spout, due), world.layout.receivers(spout, 0));
        task.emit(message, due);
    }

    private void enter(M message, Object payload, Token token, List<Layout.Receiver> receivers) {
        List<Origin> origins = new ArrayList<>(origins(message, 0));
        origins.add(origin(message, 0));
        Root root = new Root(replica, spout, recordOf(message), origins);
        open.put(message, root);
        world.account.open(root, payload, token, receivers);
    }

    @Override
    public void finished(M message, long eventTime, boolean deadLettered) {
        Root root = open.remove(message);
        if (root == null) {
            throw world.broken(new AssertionError(id(message) + " finished twice, or after it was revoked"));
        }
        root.ended = true;
        world.tell(replica, guarantee -> guarantee.finished(root, deadLettered));
        long time = spout.style() == Node.Style.RELAY ? NO_TIME : eventTime;
        if (member != null && replica.isAlive()) {
            member.finished((KafkaMessage) message, time);
        }
        feed.finished(message, time, deadLettered);
    }

    @Override
    public CompletionStage<?> deadLetter(M message, Failure failure) {
        Root root = open.get(message);
        world.note(Event.DEAD_LETTER);
        world.tell(replica, guarantee -> guarantee.deadLettering(root));
        return feed.deadLetter(message, failure).whenComplete((result, refusal) -> {
            root.letterConfirmed = refusal == null;
            if (refusal != null) {
                world.tell(replica, guarantee -> guarantee.letterRefused(root));
            }
        });
    }

    @Override
    public void revoke(Predicate<M> which) {
        task.revoke(which);

        for (M message : open.keySet().stream().filter(which).toList()) {
            Root root = open.remove(message);
            root.ended = true;
            world.tell(replica, guarantee -> guarantee.revoked(root));
        }
    }

    private SourceRecord recordOf(M message) {
        return member == null ? null : member.recordOf((KafkaMessage) message);
    }

    @Override
    public String id(M message) {
        return member == null ? feed.id(message) : recordOf(message).id;
    }

    @Override
    public Origin origin(M message, long sequence) {
        return member == null ? feed.origin(message, sequence) : recordOf(message).origin;
    }

    @Override
    public List<Origin> origins(M message, long sequence) {
        return spout.style() == Node.Style.RELAY
                ? recordOf(message).relayed.origins()
                : List.of(origin(message, sequence));
    }

    @Override
    public long timestamp(M message) {
        return spout.style() == Node.Style.RELAY ? recordOf(message).relayed.eventTime() : feed.timestamp(message);
    }

    @Override
    public int sourceTask(M message) {
        return recordOf(message).relayed.sourceTask();
    }

    @Override
    public Progress progress() {
        return feed.progress();
    }

    @Override
    public void close() {
        feed.close();
    }

    @Override
    public int room() {
        return task.room();
    }

    @Override
    public void emitUntracked(Object value) {
        task.emitUntracked(value);
    }

    @Override
    public void caughtUp() {
        task.caughtUp();
    }

    @Override
    public boolean isHalted() {
        return task.isHalted();
    }

    @Override
    public void wake() {
        task.wake();
    }

    @Override
    public void crash(Throwable cause) {
        task.crash(cause);
    }
}
