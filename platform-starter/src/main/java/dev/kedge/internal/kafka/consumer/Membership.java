package dev.kedge.internal.kafka.consumer;

import org.jspecify.annotations.Nullable;

/** How a consumer comes by its partitions, and what it owes for them. The poll thread owns it. */
interface Membership {

    /** Called before each poll, with the latest snapshot if there is one. Returns whether there is anything to poll. */
    boolean subscribeAndCommit(@Nullable TopicSnapshot snapshot);

    /** Called before the consumer is closed. */
    void leave();
}
