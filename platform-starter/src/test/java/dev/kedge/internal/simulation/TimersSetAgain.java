package dev.kedge.internal.simulation;

import static dev.kedge.internal.simulation.ResultsAreThoseOfAFold.require;

import dev.kedge.internal.state.store.StateRow;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** What the committed call for a timer has set is in one later value of its key, with its timer. No other call's is. */
record TimersSetAgain(World world, Node node) {

    void judge(List<Tally> values, List<Attempt> firings) {
        List<Attempt> missing = new ArrayList<>(
                firings.stream().filter(firing -> firing.rearmed).toList());
        for (Tally value : values) {
            for (int number : value.attempts()) {
                Attempt attempt = world.account.attempt(number);
                if (attempt.expired != null) {
                    require(missing.remove(attempt), "It set a value twice, or sent nothing", attempt.subject, node);
                    require(
                            Objects.equals(value.key(), attempt.expired.key()),
                            "It set another key",
                            attempt.subject,
                            node);
                    require(
                            number != value.last()
                                    || value.due() == StateRow.NEVER
                                    || value.due() == attempt.expired.due() + Node.AGAIN_MILLIS,
                            "It set its timer to the wrong time",
                            attempt.subject,
                            node);
                }
            }
        }
        missing.forEach(firing -> require(false, "What it set was lost", firing.subject, node));
    }
}
