package dev.kedge.internal.spi;

import java.util.List;

/** A bean that knows of conditions which an operator should see, and which a restart would not mend. */
@FunctionalInterface
public interface Troubles {

    /** What is wrong now, a sentence each, without keys or payloads. Any thread may ask, and it must not block. */
    List<String> troubles();
}
