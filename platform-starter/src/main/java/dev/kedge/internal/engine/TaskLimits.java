package dev.kedge.internal.engine;

import java.time.Duration;

/** What one task may hold, and for how long. */
public record TaskLimits(int maxPending, int queueSize, Duration messageTimeout) {}
