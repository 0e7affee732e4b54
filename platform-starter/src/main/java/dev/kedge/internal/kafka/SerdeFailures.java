package dev.kedge.internal.kafka;

import dev.kedge.NonRetryableException;
import dev.kedge.RetryLaterException;
import java.lang.reflect.Method;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Tells when a serializer or deserializer failed because of its schema registry, for which no record is to blame. */
public final class SerdeFailures {

    /** Registries' clients share no exception type, and none of them is a dependency. */
    private static final List<String> STATUS_GETTERS =
            List.of("getStatus", "getStatusCode", "statusCode", "getResponseStatusCode");

    /** Confluent's serializers drop the cause of a client error, and keep only its message. */
    private static final Pattern ERROR_CODE = Pattern.compile("; error code: (\\d{3})\\d*$");

    private static final Set<Integer> CLIENT_OUTAGES = Set.of(401, 403, 407, 408, 429);

    private SerdeFailures() {}

    /** The failure, or an outage with it as the cause. */
    public static RuntimeException translate(RuntimeException failure) {
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Throwable cause = failure; cause != null && seen.add(cause); cause = cause.getCause()) {
            if (cause instanceof NonRetryableException) {
                break;
            }
            if (isOutage(cause)) {
                return new RetryLaterException("The schema registry is unavailable: " + cause, failure);
            }
        }
        return failure;
    }

    private static boolean isOutage(Throwable cause) {
        int status = statusOf(cause);
        return cause instanceof SSLException
                || cause instanceof AuthenticationException
                || cause instanceof AuthorizationException
                || CLIENT_OUTAGES.contains(status)
                || status / 100 == 5;
    }

    /** The HTTP status that it reports, or 0. */
    private static int statusOf(Throwable cause) {
        if (cause instanceof InvalidConfigurationException) {
            Matcher code = ERROR_CODE.matcher(String.valueOf(cause.getMessage()));
            return code.find() ? Integer.parseInt(code.group(1)) : 0;
        }
        for (String getter : STATUS_GETTERS) {
            Object status = read(cause, getter);
            // Spring's clients give an HttpStatusCode.
            if (status != null
                    && (status instanceof Integer ? status : read(status, "value")) instanceof Integer code) {
                return code;
            }
        }
        return 0;
    }

    private static @Nullable Object read(Object target, String getter) {
        Method method = ClassUtils.getMethodIfAvailable(target.getClass(), getter, new Class<?>[0]);
        return method != null && method.trySetAccessible() ? ReflectionUtils.invokeMethod(method, target) : null;
    }
}
