package dev.kedge.internal.state.outbox;

import dev.kedge.internal.spi.TroubleLog;
import dev.kedge.internal.state.store.OutboxStore;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Compares an outbox with the position that Kafka has of it, and reports where they have parted. */
final class PositionCheck {

    private static final Logger LOG = LoggerFactory.getLogger(PositionCheck.class);

    enum Verdict {
        /** Kafka has committed all that the outbox counts as sent, and not its batch. */
        LEVEL,
        /** It has committed the batch too. */
        BATCH_IS_SENT,
        /** Its position must be set to the outbox's before anything is sent. */
        SET,
        /** It has committed what the outbox knows nothing of, and which would be appended again. */
        AHEAD
    }

    private final TopicOutbox outbox;
    private final Set<String> resume;
    private final TroubleLog troubles;

    /** @param resume the incidents after which the operator takes repeats over a standstill */
    PositionCheck(TopicOutbox outbox, Set<String> resume, TroubleLog troubles) {
        this.outbox = outbox;
        this.resume = resume;
        this.troubles = troubles;
    }

    Verdict judge(Optional<String> committed, OutboxStore.Status status) {
        long sent = status.head().sent();
        boolean hasBatch = status.contents().hasBatch();
        SentPosition position = committed
                .flatMap(SentPosition::parse)
                .filter(found -> found.outbox() == status.head().id())
                .orElse(null);
        if (committed.isPresent() && (position == null || position.batch() > sent + (hasBatch ? 1 : 0))) {
            return ahead(SentPosition.incidentOf(outbox.name, committed.get()));
        }
        clear();
        if (position != null && position.batch() >= sent) {
            return position.batch() == sent ? Verdict.LEVEL : Verdict.BATCH_IS_SENT;
        }
        if (position != null) {
            troubles.raise(
                    List.of(this, Verdict.SET),
                    ("Kafka no longer has %d of the transactions that it had confirmed for '%s', as after one was aborted by"
                                    + " hand. The topic may lack their records, and Kedge no longer has them. A restart ends this warning.")
                            .formatted(sent - position.batch(), outbox.topic));
        } else if (hasBatch) {
            // A position is set before the first batch is taken, so with a batch it has expired or been deleted.
            troubles.raise(
                    List.of(this, Verdict.SET),
                    ("Kafka had lost the position of the outbox of '%s', so one transaction's records were sent without"
                                    + " knowing whether the topic has them. It may have them twice. A restart ends this warning.")
                            .formatted(outbox.topic));
        }
        return Verdict.SET;
    }

    private Verdict ahead(String incident) {
        if (resume.contains(incident)) {
            LOG.warn("Publishing to '{}' goes on after incident {}, and may repeat records", outbox.topic, incident);
            clear();
            return Verdict.SET;
        }
        outbox.setStopped(true);
        troubles.raise(
                this,
                ("Publishing to '%1$s' has stopped, because Kafka is ahead of its outbox (incident %2$s). The database has"
                                + " been restored or replaced, or an application with another database has this one's name."
                                + " To go on, and repeat the records that the store has forgotten, start again with"
                                + " kedge.outbox.resume=%2$s.")
                        .formatted(outbox.topic, incident));
        return Verdict.AHEAD;
    }

    /** Publishing goes on, here or in another replica. */
    void clear() {
        outbox.setStopped(false);
        troubles.clear(this);
    }
}
