package dev.kedge.internal.binding;

import dev.kedge.RetryLaterException;
import java.lang.reflect.Method;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.springframework.http.HttpHeaders;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.client.RestClientResponseException;

/** Finds how long a failure asks Kedge to wait: by {@link RetryLaterException#after}, or a {@code Retry-After} header. */
final class RequestedWaits {

    private static final boolean HAS_HTTP =
            ClassUtils.isPresent("org.springframework.http.HttpHeaders", RequestedWaits.class.getClassLoader());

    private RequestedWaits() {}

    /** The outermost cause that names a wait decides. Zero if none does. */
    static Duration of(Throwable failure) {
        return FailureKinds.chainOf(failure).stream()
                .flatMap(cause -> askedBy(cause).stream())
                .findFirst()
                .orElse(Duration.ZERO);
    }

    private static Optional<Duration> askedBy(Throwable cause) {
        if (cause instanceof RetryLaterException later) {
            return later.requestedWait();
        }
        return HAS_HTTP ? Http.retryAfter(cause) : Optional.empty();
    }

    /** The exceptions of Spring's two families of HTTP clients share no type, and the reactive one may be absent. */
    private static final class Http {

        private static final String REACTIVE =
                "org.springframework.web.reactive.function.client.WebClientResponseException";

        private Http() {}

        static Optional<Duration> retryAfter(Throwable cause) {
            if (cause instanceof RestClientResponseException response) {
                return Optional.ofNullable(response.getResponseHeaders()).flatMap(Http::retryAfter);
            }
            if (!cause.getClass().getName().startsWith(REACTIVE)) {
                return Optional.empty();
            }
            Method getter = ClassUtils.getMethod(cause.getClass(), "getHeaders");
            return ReflectionUtils.invokeMethod(getter, cause) instanceof HttpHeaders headers
                    ? retryAfter(headers)
                    : Optional.empty();
        }

        /** A date is measured from the response's own, so that the two clocks need not agree. */
        private static Optional<Duration> retryAfter(HttpHeaders headers) {
            String value = headers.getFirst(HttpHeaders.RETRY_AFTER);
            if (value == null) {
                return Optional.empty();
            }
            if (value.matches("[0-9]{1,15}(\\.[0-9]+)?")) {
                return Optional.of(Duration.ofMillis((long) Math.ceil(1000 * Double.parseDouble(value))));
            }
            try {
                long sent = headers.getDate();
                return Optional.of(Duration.between(
                        sent < 0 ? Instant.now() : Instant.ofEpochMilli(sent),
                        Instant.ofEpochMilli(headers.getFirstDate(HttpHeaders.RETRY_AFTER))));
            } catch (IllegalArgumentException e) {
                return Optional.empty(); // The usual backoff applies.
            }
        }
    }
}
