/** Reads a spout's partitions, tracks which records are finished, and commits. */
@NullMarked
package dev.kedge.internal.kafka.consumer;

import org.jspecify.annotations.NullMarked;
