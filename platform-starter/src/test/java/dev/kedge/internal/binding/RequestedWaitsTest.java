package dev.kedge.internal.binding;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.RetryLaterException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.web.client.HttpClientErrorException;
import org.springframework.web.reactive.function.client.WebClientResponseException;

class RequestedWaitsTest {

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "7 | PT7S",
                "0.25 | PT0.25S",
                "Tue, 01 Jan 2030 00:02:00 GMT | PT2M",
                "soon | PT0S",
                "-5 | PT0S",
                " | PT0S"
            })
    void retryAfterIsReadFromBothKindsOfClient(String value, Duration expected) {
        HttpHeaders headers = new HttpHeaders();
        headers.set(HttpHeaders.DATE, "Tue, 01 Jan 2030 00:00:00 GMT");
        if (value != null) {
            headers.set(HttpHeaders.RETRY_AFTER, value);
        }
        Throwable blocking = HttpClientErrorException.create(HttpStatus.TOO_MANY_REQUESTS, "", headers, null, null);
        Throwable reactive = WebClientResponseException.create(503, "", headers, new byte[0], null);

        assertThat(RequestedWaits.of(new RetryLaterException("wrapped", blocking)))
                .isEqualTo(expected);
        assertThat(RequestedWaits.of(reactive)).isEqualTo(expected);
    }

    @Test
    void aWaitIsFoundAmongTheCausesEvenIfTheyFormALoop() {
        Exception inner = new Exception();
        Exception outer = new Exception(inner);
        inner.initCause(outer);

        assertThat(RequestedWaits.of(outer)).isZero();
        assertThat(RequestedWaits.of(new Exception(RetryLaterException.after(Duration.ofSeconds(3), "busy"))))
                .hasSeconds(3);
    }
}
