package dev.kedge.internal.state;

import dev.kedge.internal.spi.GroupOffsets;
import dev.kedge.internal.spi.TroubleLog;
import dev.kedge.internal.spi.Troubles;
import dev.kedge.internal.state.store.WriteHistory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks at the start of a run that the store has all that the groups have committed. It reports an incident, and ends
 * one as the operator has decided. The incident is deleted last, so a replica that dies before then leaves it standing.
 * It also reports groups that were moved to where state cannot stay exact, for as long as the run lasts.
 */
public final class Recovery implements Troubles {

    private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);
    private static final long PERIOD = TimeUnit.SECONDS.toNanos(1);

    private final WriteHistory history;
    private final GroupOffsets groups;
    private final Decision decision;
    private final Duration retention;
    private final List<String> unreplayable;

    private volatile boolean passed;
    private volatile @Nullable String refusal;
    private final TroubleLog log = new TroubleLog();
    private volatile List<String> misplaced = List.of();

    /**
     * The operator's word, which holds only for the incident that it names.
     *
     * @param replay the incident after which Kafka's records are read again
     * @param accept the incident after which the store is taken as it is
     */
    public record Decision(
            @Nullable String replay, @Nullable String accept) {}

    /** @param unreplayable the spouts that feed state and do not read Kafka */
    public Recovery(
            WriteHistory history,
            GroupOffsets groups,
            Decision decision,
            List<String> unreplayable,
            Duration retention) {
        this.retention = retention;
        this.history = history;
        this.groups = groups;
        this.decision = decision;
        this.unreplayable = unreplayable;
    }

    boolean hasPassed() {
        return passed;
    }

    /** Returns the nanoseconds until the next step. One thread at a time. */
    long step() {
        try {
            if (!passed) {
                groups.tokens().forEach(history::expect);
                Optional<String> incident = history.check();
                if (incident.isEmpty()) {
                    misplaced = history.checkpoint()
                            .map(checkpoint -> groups.misplaced(checkpoint.offsets(), retention))
                            .orElse(List.of());
                    log.replace(this, misplaced);
                    passed = true;
                }
                if (passed || (history.canResolve() && resolve(incident.get()))) {
                    refusal = null;
                    return 0;
                }
            }
        } catch (GroupOffsets.Refused e) {
            refusal = e.getMessage();
        }
        log.replace(this, troubles());
        return PERIOD;
    }

    private boolean resolve(String incident) {
        if (incident.equals(decision.accept())) {
            history.accept(incident);
            LOG.warn("The state store is accepted as it is after incident {}", incident);
            return true;
        }
        if (incident.equals(decision.replay())) {
            replay(incident);
            return true;
        }
        return false;
    }

    private void replay(String incident) {
        Optional<String> checkpoint = history.checkpoint().map(WriteHistory.Checkpoint::offsets);
        if (checkpoint.isEmpty() && !history.isEmpty()) {
            throw new GroupOffsets.Refused("the store has state, but no checkpoint that says which records are in it");
        }
        Runnable rewind = groups.planRewind(checkpoint.orElse(null));
        // A plan that was made after another replica had begun the replay would skip what that one has put in hops.
        if (history.check().equals(Optional.of(incident))) {
            rewind.run();
            history.resumeFromCheckpoint(incident);
            LOG.warn("The records that the state store lost in incident {} are being read again", incident);
        }
    }

    @Override
    public List<String> troubles() {
        List<String> troubles = new ArrayList<>(misplaced);
        history.incident().ifPresent(incident -> {
            troubles.add(("The state store has gone back in time (incident %1$s), so all work on state has stopped."
                            + " Start again with kedge.state.rollback.replay=%1$s to read the lost records from Kafka,"
                            + " or with kedge.state.rollback.accept=%1$s to go on without them.")
                    .formatted(incident));
            if (!unreplayable.isEmpty()) {
                troubles.add(
                        "A replay cannot bring back what came from " + unreplayable + ", which do not read Kafka.");
            }
            String reason = refusal;
            if (reason != null) {
                troubles.add("Kedge cannot replay after incident " + incident + ", because " + reason + ".");
            }
        });
        return troubles;
    }
}
