package dev.kedge.internal.binding;

import dev.kedge.NonRetryableException;
import dev.kedge.RetryLaterException;
import dev.kedge.internal.engine.RetryRules;
import dev.kedge.internal.spi.SqlError;
import java.lang.reflect.Method;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.springframework.http.HttpStatusCode;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Tells outages and fatal failures from ordinary ones. The outermost cause that is recognized decides. */
final class FailureKinds implements Function<Throwable, RetryRules.Kind> {

    /** By name, because most of these libraries are optional. Subclasses count. */
    private static final Set<String> OUTAGES = Set.of(
            RetryLaterException.class.getName(),
            "java.net.SocketException",
            "java.net.SocketTimeoutException",
            "java.net.UnknownHostException",
            "java.net.http.HttpTimeoutException",
            "java.nio.channels.ClosedChannelException",
            "java.nio.channels.InterruptedByTimeoutException",
            "java.nio.channels.UnresolvedAddressException",
            "java.sql.SQLNonTransientConnectionException",
            "java.sql.SQLRecoverableException",
            "java.sql.SQLTransientException",
            "io.netty.handler.timeout.TimeoutException",
            "org.apache.kafka.common.errors.RetriableException",
            "org.springframework.dao.DataAccessResourceFailureException",
            "org.springframework.dao.RecoverableDataAccessException",
            "org.springframework.dao.TransientDataAccessException",
            "org.springframework.transaction.CannotCreateTransactionException",
            "org.springframework.web.client.ResourceAccessException",
            "org.springframework.web.reactive.function.client.WebClientRequestException");

    private static final Set<String> HTTP_RESPONSES = Set.of(
            "org.springframework.web.client.RestClientResponseException",
            "org.springframework.web.reactive.function.client.WebClientResponseException");

    private static final Set<Object> HTTP_OUTAGES = Set.of(429, 502, 503, 504);

    /** Spring calls it transient, but a row that was deleted fails in this way for ever. */
    private static final String STALE_ROW = "org.springframework.dao.OptimisticLockingFailureException";

    private final List<Class<? extends Throwable>> fatal;
    private final List<Class<? extends Throwable>> outage;

    /** The two lists are consulted, over the whole chain, before Kedge's own. */
    FailureKinds(List<Class<? extends Throwable>> fatal, List<Class<? extends Throwable>> outage) {
        this.fatal = fatal;
        this.outage = outage;
    }

    @Override
    public RetryRules.Kind apply(Throwable failure) {
        Set<Throwable> chain = chainOf(failure);
        for (Throwable cause : chain) {
            for (Class<?> type : lineageOf(cause)) {
                if (fatal.contains(type)) {
                    return RetryRules.Kind.FATAL;
                }
                if (outage.contains(type)) {
                    return RetryRules.Kind.OUTAGE;
                }
                if (type == RetryLaterException.class || type == NonRetryableException.class) {
                    break; // They say what they are, which a list that names RuntimeException does not mean to undo.
                }
            }
        }
        for (Throwable cause : chain) {
            if (cause instanceof NonRetryableException) {
                return RetryRules.Kind.FATAL;
            }
            if (lineageOf(cause).stream().map(Class::getName).anyMatch(STALE_ROW::equals)) {
                return RetryRules.Kind.ORDINARY;
            }
            if (isOutage(cause)) {
                return cause instanceof RetryLaterException
                                || !SqlError.of(cause).isCallersFault()
                        ? RetryRules.Kind.OUTAGE
                        : RetryRules.Kind.ORDINARY;
            }
        }
        return RetryRules.Kind.ORDINARY;
    }

    /** The failure and its causes, outermost first, each once even if they form a loop. */
    static Set<Throwable> chainOf(Throwable failure) {
        Set<Throwable> chain = new LinkedHashSet<>();
        Throwable next = failure;
        while (next != null && chain.add(next)) {
            next = next.getCause();
        }
        return chain;
    }

    private static boolean isOutage(Throwable cause) {
        if (cause instanceof SQLException sql
                && sql.getSQLState() != null
                && SqlError.of(sql).isOutage()) {
            return true;
        }
        return lineageOf(cause).stream()
                .map(Class::getName)
                .anyMatch(name -> OUTAGES.contains(name) || (HTTP_RESPONSES.contains(name) && Http.isOutage(cause)));
    }

    /** Its class, then each superclass. */
    private static List<Class<?>> lineageOf(Throwable cause) {
        List<Class<?>> types = new ArrayList<>();
        for (Class<?> type = cause.getClass(); type != null; type = type.getSuperclass()) {
            types.add(type);
        }
        return types;
    }

    /** Loaded only once one of Spring's HTTP clients has thrown. Their exceptions share a method, but no type. */
    private static final class Http {

        private Http() {}

        static boolean isOutage(Throwable response) {
            Method getter = ClassUtils.getMethod(response.getClass(), "getStatusCode");
            return ReflectionUtils.invokeMethod(getter, response) instanceof HttpStatusCode status
                    && HTTP_OUTAGES.contains(status.value());
        }
    }
}
