package dev.kedge.internal.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kedge.internal.engine.Baggage;
import dev.kedge.internal.engine.Call;
import dev.kedge.internal.spi.TraceHeaders;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;

/** A tuple's annotations and trace context as record headers. No other header passes through a topology. */
public final class BaggageHeaders {

    private static final String ANNOTATION = "kedge-annotation-";

    /** Those of W3C Trace Context, W3C Baggage and B3, in lower case. */
    private static final Set<String> TRACE = Set.of(
            "traceparent",
            "tracestate",
            "baggage",
            "b3",
            "x-b3-traceid",
            "x-b3-spanid",
            "x-b3-parentspanid",
            "x-b3-sampled",
            "x-b3-flags");

    private BaggageHeaders() {}

    /** Hands what a record came with to all that the call emits. A trace that the call has already is left alone. */
    public static void carry(Headers from, Call into) {
        Header[] headers = from.toArray();
        if (headers.length == 0) {
            return;
        }
        Map<String, String> annotations = new LinkedHashMap<>();
        for (Header header : headers) {
            if (header.key().startsWith(ANNOTATION) && header.value() != null) {
                annotations.put(header.key().substring(ANNOTATION.length()), new String(header.value(), UTF_8));
            }
        }
        Map<String, String> trace = into.isTraced() ? Map.of() : traceOf(headers);
        if (!annotations.isEmpty() || !trace.isEmpty()) {
            into.carry(new Baggage(
                    Collections.unmodifiableMap(annotations), trace.isEmpty() ? null : (TraceHeaders) () -> trace));
        }
    }

    public static Map<String, String> traceOf(Header[] headers) {
        Map<String, String> trace = new LinkedHashMap<>();
        for (Header header : headers) {
            if (header.value() != null && TRACE.contains(header.key().toLowerCase(Locale.ROOT))) {
                trace.put(header.key(), new String(header.value(), UTF_8));
            }
        }
        return trace;
    }

    public static Headers of(Baggage baggage) {
        Headers headers = new RecordHeaders();
        if (!baggage.annotations().isEmpty()) {
            baggage.annotations().forEach((name, value) -> headers.add(ANNOTATION + name, value.getBytes(UTF_8)));
        }
        if (baggage.trace() instanceof TraceHeaders trace) {
            trace.traceHeaders().forEach((name, value) -> headers.add(name, value.getBytes(UTF_8)));
        }
        return headers;
    }
}
