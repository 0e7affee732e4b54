package dev.kedge.internal.spi;

import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What the application does that can end in a wrong value, and that Kedge may not refuse. Each is logged once, and stays
 * in health, since only a change of the application mends it. Thread-safe.
 */
public final class Warnings implements Troubles {

    private static final Logger LOG = LoggerFactory.getLogger(Warnings.class);
    private static final int MOST = 100;

    private final Set<String> given = new CopyOnWriteArraySet<>();

    /** The text must hold no key or payload. */
    public void add(String warning) {
        if (given.size() < MOST && given.add(warning)) {
            LOG.warn("{}", warning);
        }
    }

    /** For the few that an operation can mend while the application runs. */
    public void withdraw(String warning) {
        given.remove(warning);
    }

    @Override
    public List<String> troubles() {
        return List.copyOf(given);
    }
}
