/** Writes to topics, and creates those that are missing. */
@NullMarked
package dev.kedge.internal.kafka.producer;

import org.jspecify.annotations.NullMarked;
