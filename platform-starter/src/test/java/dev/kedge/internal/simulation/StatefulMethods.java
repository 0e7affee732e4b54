package dev.kedge.internal.simulation;

import dev.kedge.Expired;
import dev.kedge.Pane;
import dev.kedge.State;
import dev.kedge.StateMap;
import dev.kedge.internal.engine.Call;
import dev.kedge.internal.state.Firing;
import dev.kedge.internal.state.IntervalJoin;
import dev.kedge.internal.state.Parts;
import dev.kedge.internal.window.StatefulBolt;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.concurrent.CompletionStage;

/**
 * What an application would write for a bolt with state, a join or {@code @Idempotent}. Its state is the list of the
 * attempts that changed it, so that the {@link Fold} can tell what was applied, how often and in which order.
 */
final class StatefulMethods {

    private final World world;
    private final Replica replica;
    private final Node node;

    StatefulMethods(Replica replica, Node node) {
        this.world = replica.world;
        this.replica = replica;
        this.node = node;
    }

    /** What a closed pane, a pair or an expired value goes by. */
    static Token tokenOf(World world, Node spout, Object due) {
        Node bolt = world.layout.receivers(spout, 0).get(0).node();
        String name;
        if (due instanceof Firing firing) {
            name = nameOfFiring(bolt, firing.key(), firing.expired().time().toEpochMilli());
        } else if (!(due instanceof Pane<?, ?> pane)) {
            name = nameOfExpired(spout.name(), Tally.of(due));
        } else if (bolt.has(Node.Trait.INTERVAL_JOIN)) {
            List<?> sides = (List<?>) ((Parts) pane.value()).legible();
            name = JoinedPairs.nameOf(bolt, (Token) sides.get(0), (Token) sides.get(1));
        } else {
            name = spout.name() + ':' + pane.key() + '@' + (pane.start().toEpochMilli() - World.START.toEpochMilli());
        }
        return Token.named(name, 0, -1);
    }

    /** A timer that fires in place has no value for sure until its call. */
    static String nameOfFiring(Node bolt, Object key, long time) {
        return "the timer of " + bolt.name() + ':' + key + '@' + (time - World.START.toEpochMilli());
    }

    private static String nameOfExpired(String spout, Tally value) {
        return spout + ":#" + value.attempts().get(0);
    }

    CompletionStage<?> handle(Call call, Attempt attempt) {
        if (node.has(Node.Trait.INTERVAL_JOIN)) {
            return join(call, attempt);
        }
        State<String> state = stateOf(call);
        String before = state == null ? "" : state.orElse("").stripTrailing();
        world.tell(replica, guarantee -> guarantee.handling(attempt.input(), before));
        Runnable work = () -> {
            if (state != null) {
                state.set(Tally.append(before, attempt.number) + node.padding());
            }
            if (node.has(Node.Trait.TIMERS)) {
                state.expireAt(call.input().eventTime().plusMillis(Node.TIMER_MILLIS));
            }
            useMap(call, attempt);
            if (!node.slides()) {
                attempt.emitFor(attempt.inputs);
            }
        };
        return AutomaticBolt.perform(
                attempt,
                node.style() == Node.Style.STAGE,
                work,
                () -> world.tell(replica, guarantee -> guarantee.handled(attempt.input(), before)));
    }

    CompletionStage<?> close(Call call, Attempt attempt) {
        if (node.has(Node.Trait.INTERVAL_JOIN)) {
            return join(call, attempt);
        }
        if (node.has(Node.Trait.REARMS)) {
            return perform(attempt, () -> fire(call, attempt));
        }
        world.note(closing());
        if (call.given() != null && !Tally.of(call.given().payload()).equals(Tally.of(call.payload()))) {
            world.broken(new AssertionError("A window is not the sum of its slices: " + attempt.input()));
        }
        return perform(attempt, () -> attempt.emitFor(attempt.inputs));
    }

    private Event closing() {
        if (node.windows() == null) {
            return node.has(Node.Trait.SESSIONS) ? Event.SESSION_CLOSED : Event.TIMER_FIRED;
        }
        return node.windows().scale() instanceof UnevenTicks ? Event.UNEVEN_WINDOW_CLOSED : Event.WINDOW_CLOSED;
    }

    /** The key has a value only if the timer was dead-lettered, and tuples have come since. */
    private void fire(Call call, Attempt attempt) {
        Expired<?, ?> expired = (Expired<?, ?>) call.given().payload();
        attempt.expired = Tally.of(expired);
        attempt.subject = nameOfExpired(StatefulBolt.dueEdge(call.component()).source(), attempt.expired);
        attempt.rearmed = world.dice.chance(0.5);
        if (attempt.rearmed) {
            world.note(Event.TIMER_SET_AGAIN);
            State<String> state = stateOf(call);
            state.set(Tally.append(state.orElse(""), attempt.number));
            state.expireAt(expired.time().plusMillis(Node.AGAIN_MILLIS));
        }
        useMap(call, attempt);
        attempt.emitAndReport(attempt.subject);
    }

    private CompletionStage<?> join(Call call, Attempt attempt) {
        Token left = (Token) call.given().payload();
        Token right = (Token) call.given().second();
        if (left == null || right == null) {
            world.note(Event.TUPLE_LEFT_UNMATCHED);
        } else if (((IntervalJoin) node.time()).sides().stream().anyMatch(IntervalJoin.Side::unique)) {
            world.note(Event.PAIR_JOINED_WITH_A_UNIQUE_TUPLE);
        } else {
            world.note(attempt.input().isDue() ? Event.PAIR_JOINED_FROM_A_PANE : Event.PAIR_JOINED_AT_ONCE);
        }
        return perform(attempt, () -> attempt.emitAndReport(JoinedPairs.nameOf(node, left, right)));
    }

    Object merge(Object earlier, Object later) {
        world.note(node.has(Node.Trait.SESSIONS) ? Event.SESSIONS_MERGED : Event.SLICES_MERGED);
        if (!node.has(Node.Trait.MOVABLE_INPUTS)
                && timesIn(earlier).getMax() >= timesIn(later).getMin()) {
            world.broken(new AssertionError("Values were merged out of order in " + node.name()));
        }
        return Tally.append((String) earlier, later);
    }

    private LongSummaryStatistics timesIn(Object value) {
        return Tally.attemptsIn(value).stream()
                .mapToLong(
                        attempt -> world.account.attempt(attempt).input().tuple.eventTimeMillis())
                .summaryStatistics();
    }

    @SuppressWarnings("unchecked") // The bolt declares StateMap<Long, String>.
    private void useMap(Call call, Attempt attempt) {
        if (node.has(Node.Trait.MAP)) {
            attempt.reads = new MapScript(node, attempt.number)
                    .run((StateMap<Long, String>) call.given().map());
        }
    }

    @SuppressWarnings("unchecked") // The bolt declares State<String>.
    private static State<String> stateOf(Call call) {
        return (State<String>) call.state();
    }

    private static CompletionStage<?> perform(Attempt attempt, Runnable work) {
        return AutomaticBolt.perform(attempt, false, work, () -> {});
    }
}
