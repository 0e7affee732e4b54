/**
 * Runs the packaged example as separate processes, breaks things, and checks its answers. Not published.
 *
 * <p>A scenario opens a {@link dev.kedge.harness.Shop}, sends a {@link dev.kedge.harness.Workload} through a
 * {@link dev.kedge.harness.Traffic} with faults along the way, and ends with the checks of
 * {@link dev.kedge.harness.Audit}.
 */
@NullMarked
package dev.kedge.harness;

import org.jspecify.annotations.NullMarked;
