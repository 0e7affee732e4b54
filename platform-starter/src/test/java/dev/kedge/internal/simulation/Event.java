package dev.kedge.internal.simulation;

/** What the default seeds must reach between them, so that no part of the simulation falls out of use unnoticed. */
enum Event {
    RETRY,
    TIMEOUT,
    MISUSE,
    DEAD_LETTER,
    KILLED_IN_HANDLER,
    KILLED_BEFORE_COMMIT,
    KILLED_BEFORE_EMIT,
    KILLED_BEFORE_PANE_IS_DELETED,
    KILLED_BETWEEN_STEPS,
    FAILED_COMMIT,
    UNCERTAIN_COMMIT,
    FENCED,
    STORE_OUTAGE,
    BROKER_OUTAGE,
    FROZEN,
    PARTITION_HANDED_OVER,
    PARTITION_LOST,
    DRAINED,
    REWOUND,
    LETTER_REPLAYED,
    MARKS_EXPIRED,
    FUTURE_DATED,
    CROSSED_A_HOP,
    EMITS_SENT_AGAIN,
    TICK,
    WINDOW_CLOSED,
    TIMER_FIRED,
    LATE_TUPLE
}
