package dev.kedge.internal.spi;

import dev.kedge.internal.engine.Progress;
import java.util.Set;

/** How far event time has got in the bolts that have windows or timers. Thread-safe, and never blocks. */
public interface Watermarks {

    /** The names of those bolts. Known once the engine exists. */
    Set<String> components();

    /** Epoch milliseconds as this replica last saw them, or {@link Progress#NONE} before the first or while stopped. */
    long watermark(String component);
}
