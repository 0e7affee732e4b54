package dev.kedge.internal.observe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import dev.kedge.internal.engine.Failure;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class FaultTest {

    @Test
    void aChainOfCausesThatLoopsDoesNotHangTheTaskThatDescribesIt() {
        Exception first = new IllegalStateException();
        first.initCause(new IOException(first));
        Failure failure = new Failure("charge", 0, null, 1, Failure.Reason.EXCEPTION, first);

        assertThat(assertTimeoutPreemptively(Duration.ofSeconds(20), () -> FailureReport.of(failure))
                        .rootCause())
                .isEqualTo("java.io.IOException");
    }
}
