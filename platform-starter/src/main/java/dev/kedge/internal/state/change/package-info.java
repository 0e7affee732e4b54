/** Compares the topology with what the store holds and last saw, and says what the differences mean. */
@NullMarked
package dev.kedge.internal.state.change;

import org.jspecify.annotations.NullMarked;
