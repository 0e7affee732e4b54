/**
 * Meters, health, the Actuator endpoint and its page, lineage and tracing.
 *
 * <p>The {@code TopologyObserver} gathers what the engine's counters do not hold, and needs no optional library. Micrometer,
 * Actuator and its health module are each touched only by the classes that adapt the observer to them.
 */
@NullMarked
package dev.kedge.internal.observe;

import org.jspecify.annotations.NullMarked;
