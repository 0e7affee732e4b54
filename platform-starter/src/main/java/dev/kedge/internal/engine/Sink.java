package dev.kedge.internal.engine;

import java.util.Map;
import java.util.concurrent.CompletionStage;

/** Sends tuples out of the process. It is called from one thread, and the next send does not wait for this one. */
@FunctionalInterface
public interface Sink {

    /** Returns a stage that completes when the far end has confirmed the tuple. A failure is retried. Tuples that
     * travel together may be given the same stage. */
    CompletionStage<?> send(Delivery tuple) throws Exception;

    /** Fails a stage for only some of the tuples that share it. The others count as confirmed. */
    final class Refusals extends RuntimeException {

        private static final long serialVersionUID = 1L;

        final transient Map<Delivery, Throwable> causes;

        public Refusals(Map<Delivery, Throwable> causes) {
            super("Some of the tuples that were sent together have been refused", null, false, false);
            this.causes = Map.copyOf(causes);
        }
    }
}
