/** Writes dead letters, and replays them. */
@NullMarked
package dev.kedge.internal.kafka.deadletter;

import org.jspecify.annotations.NullMarked;
