package dev.kedge.internal.observe;

import java.util.Map;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;

/** Finds Spring Security's CSRF token, which only a servlet request has where an Actuator operation can reach it. */
final class CsrfTokens {

    static final String TYPE = "org.springframework.security.web.csrf.CsrfToken";

    private CsrfTokens() {}

    /** The header that a write must have, if any. */
    static Map<String, String> headers() {
        RequestAttributes request = RequestContextHolder.getRequestAttributes();
        Object token = request == null ? null : request.getAttribute(TYPE, RequestAttributes.SCOPE_REQUEST);
        return token == null ? Map.of() : Map.of(get(token, "getHeaderName"), get(token, "getToken"));
    }

    private static String get(Object token, String getter) {
        Class<?> type = ClassUtils.resolveClassName(TYPE, token.getClass().getClassLoader());
        return String.valueOf(ReflectionUtils.invokeMethod(ClassUtils.getMethod(type, getter), token));
    }
}
