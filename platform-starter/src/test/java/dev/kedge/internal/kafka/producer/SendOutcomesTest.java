package dev.kedge.internal.kafka.producer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.kedge.internal.spi.TransactionalLog.Refusal;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.junit.jupiter.api.Test;

class SendOutcomesTest {

    private final SendOutcomes outcomes =
            new SendOutcomes(new SizeGuard(), System.nanoTime() + TimeUnit.MINUTES.toNanos(1));

    private void answer(Exception... failures) {
        for (int index = 0; index < failures.length; index++) {
            Exception failure = failures[index];
            outcomes.send(index, 100, callback -> callback.onCompletion(null, failure));
        }
    }

    @Test
    void recordsThatAreFailedWithAnothersRefusalAreNotBlamed() {
        Exception tooLarge = new RecordTooLargeException("Too large");

        answer(null, tooLarge, tooLarge, new RecordTooLargeException("Too large"), tooLarge);

        assertThat(outcomes.awaitRefusals()).extracting(Refusal::index).containsExactly(1, 3);
    }

    @Test
    void norAreThoseThatAreFailedWithTheSummaryOfABatch() {
        answer(
                new KafkaException("Its batch had invalid records"),
                new InvalidRecordException("Record 1 has no key"),
                new InvalidRecordException("Record 2 has no key"),
                new InvalidRecordException("2 records have been rejected"));

        assertThat(outcomes.awaitRefusals()).extracting(Refusal::index).containsExactly(1, 2);
    }

    @Test
    void aRecordForWhichTheProducerThrowsAndCallsBackIsAnsweredOnce() {
        SendOutcomes overdue = new SendOutcomes(new SizeGuard(), System.nanoTime());
        overdue.send(0, 100, callback -> {});
        overdue.send(1, 100, callback -> {
            callback.onCompletion(null, new KafkaException("Aborted"));
            throw new KafkaException("In an error state");
        });

        assertThatExceptionOfType(TimeoutException.class).isThrownBy(overdue::awaitRefusals);
    }

    @Test
    void aFailureThatNoRecordIsToBlameForIsThrown() {
        answer(null, new TopicAuthorizationException("No right"));

        assertThatExceptionOfType(TopicAuthorizationException.class).isThrownBy(outcomes::awaitRefusals);
    }
}
