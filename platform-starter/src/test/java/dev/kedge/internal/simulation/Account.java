package dev.kedge.internal.simulation;

import dev.kedge.NonRetryableException;
import dev.kedge.Origin;
import dev.kedge.RetryLaterException;
import dev.kedge.internal.engine.Call;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.engine.Failure;
import dev.kedge.internal.engine.Ledger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What has become of each root and tuple, as the simulated handlers and feeds saw it. It tells the checkers. */
final class Account {

    private final World world;
    private final IdentityHashMap<Object, Sending> sendings = new IdentityHashMap<>();
    private final Map<Delivery, Visit> visits = new HashMap<>();
    private final List<Attempt> attempts = new ArrayList<>();
    private final Set<Origin> givenUp = new HashSet<>();
    private long releases;

    Account(World world) {
        this.world = world;
    }

    void open(Root root, Object payload, Token token, List<Layout.Receiver> receivers) {
        root.sending = new Sending(token, Set.of(root), receivers, true, releases++);
        sendings.put(payload, root.sending);
        world.tell(root.replica, guarantee -> guarantee.opened(root));
    }

    /** From now on, the token may arrive. */
    void release(Node sender, int stream, Token token, List<Visit> anchors) {
        Set<Root> roots = new LinkedHashSet<>();
        anchors.forEach(anchor -> roots.addAll(anchor.sending.roots));
        Sending sending = new Sending(token, roots, world.layout.receivers(sender, stream), false, releases++);
        sendings.put(token, sending);
        anchors.forEach(anchor -> anchor.children.add(sending));
    }

    /** A tick's emit goes at once, ahead of those of calls that have ended on other threads. */
    void releaseUnordered(Node sender, Token token) {
        sendings.put(token, new Sending(token, Set.of(), world.layout.receivers(sender, 0), false, Sending.UNORDERED));
    }

    /** Gives an attempt its number. */
    int enter(Attempt attempt) {
        attempts.add(attempt);
        return attempts.size() - 1;
    }

    Attempt attempt(int number) {
        return attempts.get(number);
    }

    List<Visit> visitsOf(Replica replica, Node node, Call call) {
        List<Visit> inputs = new ArrayList<>(call.inputs().size());
        for (Delivery tuple : call.inputs()) {
            inputs.add(visits.computeIfAbsent(tuple, each -> newVisit(replica, node, call, tuple)));
        }
        return inputs;
    }

    private Visit newVisit(Replica replica, Node node, Call call, Delivery tuple) {
        Sending sending = sendings.get(tuple.payload());
        if (sending == null) {
            throw world.broken(
                    new AssertionError("It came from an attempt that has not succeeded: " + tuple.payload()));
        }
        Visit visit = new Visit(replica, node, call, tuple, sending);
        sending.visits.add(visit);
        visit.poison = world.fault(visit.isDue() ? 2 : 0.25) ? world.dice.pick(Faults.ORDINARY, Faults.FATAL) : null;
        return visit;
    }

    void succeed(Visit visit) {
        if (visit.run == visit.replica.run() && visit.tuple.isLive()) {
            visit.succeeded = true;
            world.tell(visit.replica, guarantee -> guarantee.succeeded(visit));
        }
    }

    /** Accounts for a failure that is retried in place. It is held against a tuple only when that was alone. */
    void threw(List<Visit> together, RuntimeException cause) {
        for (Visit visit : together) {
            if (cause instanceof RetryLaterException) {
                // The engine may hear of an outage long after it happened, so any second one may be past the limit.
                blameIf(++visit.outages > 1 && world.settings.maxOutage() != null, visit);
            } else if (together.size() == 1 && !(cause instanceof Ledger.Conflict)) {
                visit.attemptsUsed++;
                blameIf(
                        cause instanceof NonRetryableException || visit.attemptsUsed >= world.settings.attempts(),
                        visit);
            }
        }
    }

    /** Accounts for a failure that replays the tuple's trees. */
    void failedTrees(Visit visit, Throwable cause) {
        visit.hopeless = true;
        visit.sending.roots.forEach(root -> root.treeFailures++);
        blameIf(cause instanceof NonRetryableException, visit);
    }

    private static void blameIf(boolean deserved, Visit visit) {
        if (deserved) {
            visit.hopeless = true;
            visit.sending.roots.forEach(root -> root.atFault = true);
        }
    }

    void timedOut(Delivery tuple, Failure failure) {
        Visit visit = visits.get(tuple);
        world.note(Event.TIMEOUT);
        world.tell(visit.replica, guarantee -> guarantee.timedOut(visit));
        visit.timedOut = true;
        failedTrees(visit, failure.cause());
    }

    void giveUp(Origin record) {
        givenUp.add(record);
    }

    boolean isGivenUpByOperator(Root root) {
        return root.origins.stream().anyMatch(givenUp::contains);
    }
}
