/** Sends the records that wait in the store to their topics, exactly once. */
@NullMarked
package dev.kedge.internal.state.outbox;

import org.jspecify.annotations.NullMarked;
