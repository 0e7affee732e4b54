/**
 * Tasks, queues, routing, the acker and key lanes, with no framework in them.
 *
 * <p>To follow a record: a {@code Feed} hands it to a {@code SpoutTask}, which opens a {@code Tree}. The
 * {@code Dispatcher} of each task runs a {@code Step} on it in a {@code Call}; the {@code Router} turns the call's emits
 * into {@code Envelope}s for the next {@code Mailbox}, and acks. When the tree's XOR is zero, the spout's
 * {@code TreeOutcomes} tell the feed.
 */
@NullMarked
package dev.kedge.internal.engine;

import org.jspecify.annotations.NullMarked;
