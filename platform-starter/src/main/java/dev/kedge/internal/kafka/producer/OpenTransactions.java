package dev.kedge.internal.kafka.producer;

import dev.kedge.internal.kafka.AdminCalls;
import dev.kedge.internal.kafka.Logins;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.UnstableOffsetCommitException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds a transaction that the broker has not ended in a partition although its writer has been fenced. Its records would
 * share the outcome of that writer's next one.
 *
 * @param id the writer's transactional id
 */
record OpenTransactions(Logins logins, String id) {

    private static final Logger LOG = LoggerFactory.getLogger(OpenTransactions.class);

    /** @throws UnstableOffsetCommitException if there is one, which is usual for a moment after a fencing */
    void requireNoneIn(String topic) {
        List<String> open;
        try {
            open = logins.ask(admin -> openIn(topic, admin));
        } catch (AuthorizationException | UnsupportedVersionException e) {
            LOG.warn(
                    "Kedge cannot look for hanging transactions in '{}', for which it needs the right to read it: {}",
                    topic,
                    e.toString());
            return;
        }
        if (!open.isEmpty()) {
            throw new UnstableOffsetCommitException(
                    "The broker has left a transaction hanging in %s, and going on could lose or repeat its records. See the runbook before you abort it"
                            .formatted(String.join(" and ", open)));
        }
    }

    private List<String> openIn(String topic, Admin admin) {
        long producer = AdminCalls.await(admin.describeTransactions(List.of(id)).description(id))
                .producerId();
        List<TopicPartition> partitions = AdminCalls.partitionsOf(
                AdminCalls.describe(admin, List.of(topic)).values());
        List<String> open = new ArrayList<>();
        AdminCalls.await(admin.describeProducers(partitions).all())
                .forEach((partition, states) -> states.activeProducers().stream()
                        .filter(state -> state.producerId() == producer)
                        .forEach(state -> state.currentTransactionStartOffset()
                                .ifPresent(offset -> open.add(partition + " from offset " + offset))));
        return open;
    }
}
