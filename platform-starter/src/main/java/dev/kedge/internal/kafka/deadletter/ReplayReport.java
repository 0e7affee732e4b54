package dev.kedge.internal.kafka.deadletter;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What one replay has lost, or may have counted twice, for the log and for health. Thread-safe. */
final class ReplayReport {

    private static final Logger LOG = LoggerFactory.getLogger(ReplayReport.class);

    private final String spout;
    private final ReplayGuard guard;
    private final Set<String> warnings = new CopyOnWriteArraySet<>();

    ReplayReport(String spout, ReplayGuard guard) {
        this.spout = spout;
        this.guard = guard;
    }

    /** @throws IllegalStateException if the letter would be counted twice */
    void admit(ConsumerRecord<byte[], byte[]> letter, boolean keepsItsId) {
        Duration age = keepsItsId
                ? Duration.ofMillis(System.currentTimeMillis() - DeadLetterFormat.firstFailure(letter))
                : ReplayGuard.FORGOTTEN;
        ReplayGuard.Risk risk = guard.riskOf(spout, DeadLetterFormat.failedComponent(letter), age);
        if (risk == null) {
            return;
        }
        if (risk.refused()) {
            throw new IllegalStateException(("The letter at %s-%d@%d is older than the state retention of '%s', which"
                            + " would apply its record a second time. Discard the old letters, or set"
                            + " kedge.kafka.replay-past-retention=true to replay them all the same")
                    .formatted(letter.topic(), letter.partition(), letter.offset(), risk.bolt()));
        }
        warn("sent letters that %s, so '%s' applies again whatever part of their records it had applied before"
                .formatted(keepsItsId ? "are older than the state's retention" : "have no origin", risk.bolt()));
    }

    void expired(TopicPartition partition, long letters) {
        warn("found that the broker had deleted %d letters in %s before they were replayed"
                .formatted(letters, partition));
    }

    void damaged(TopicPartition partition) {
        warn("dropped letters in %s whose bytes are damaged".formatted(partition));
    }

    void mayRepeat(TopicPartition partition, long offset) {
        warn("went on from one that was cut short, and may have repeated letters in %s from offset %d"
                .formatted(partition, offset));
    }

    private void warn(String what) {
        String warning = "The last replay of '" + spout + "' " + what;
        if (warnings.add(warning)) {
            LOG.warn("{}", warning);
        }
    }

    List<String> warnings() {
        return List.copyOf(warnings);
    }
}
