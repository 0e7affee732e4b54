package dev.kedge.internal.spi;

import dev.kedge.internal.engine.Baggage;
import java.util.Map;

/**
 * A trace context in the form in which it enters and leaves the process. A feed's message is one, with the headers that
 * it came with; if a tuple's {@linkplain Baggage#trace() trace} is one, a sink writes its headers.
 */
@FunctionalInterface
public interface TraceHeaders {

    /** By header name, such as {@code traceparent}. Any thread. */
    Map<String, String> traceHeaders();
}
