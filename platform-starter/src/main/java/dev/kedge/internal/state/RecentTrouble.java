package dev.kedge.internal.state;

import dev.kedge.internal.scheduler.Scheduler;
import java.time.Duration;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A trouble that shows only in single events. It is logged at the first, and lasts until they have stopped for a while. */
public final class RecentTrouble {

    private static final Logger LOG = LoggerFactory.getLogger(RecentTrouble.class);
    private static final Duration LASTS = Duration.ofMinutes(5);

    private final Scheduler scheduler;
    private final String sentence;
    private long until = Long.MIN_VALUE;

    public RecentTrouble(Scheduler scheduler, String sentence) {
        this.scheduler = scheduler;
        this.sentence = sentence;
    }

    public synchronized void occurred() {
        if (trouble().isEmpty()) {
            LOG.warn("{}", sentence);
        }
        until = scheduler.currentTimeMillis() + LASTS.toMillis();
    }

    public synchronized Optional<String> trouble() {
        return scheduler.currentTimeMillis() < until ? Optional.of(sentence) : Optional.empty();
    }
}
