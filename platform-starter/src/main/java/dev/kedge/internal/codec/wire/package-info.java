/** The binary form of tuples between replicas. */
@NullMarked
package dev.kedge.internal.codec.wire;

import org.jspecify.annotations.NullMarked;
