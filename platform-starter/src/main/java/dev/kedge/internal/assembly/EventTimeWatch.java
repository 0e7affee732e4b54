package dev.kedge.internal.assembly;

import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.EventTimes;
import dev.kedge.internal.graph.Problems;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.spi.Warnings;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/** Warns, once for each spout, of an event time that is too far from the present to be meant. */
public final class EventTimeWatch implements Feature {

    private final Warnings warnings;

    public EventTimeWatch(Warnings warnings) {
        this.warnings = warnings;
    }

    @Override
    public Topology extend(Topology topology, TopologyDefinition definition, Problems problems) {
        return new Topology(
                topology.components().stream()
                        .map(component -> watched(component, definition.scheduler()))
                        .toList(),
                topology.edges());
    }

    private Component watched(Component component, Scheduler clock) {
        AtomicBoolean told = new AtomicBoolean();
        return component.tellingImplausibleTimes(millis -> {
            if (!told.get() && EventTimes.isPlausible(clock.currentTimeMillis()) && told.compareAndSet(false, true)) {
                warnings.add(("%s: a record's event time '%s' is in the year %d, so windows and timers will not see it"
                                + " as its producer meant.%s")
                        .formatted(
                                component.where(),
                                component.timeField(),
                                Instant.ofEpochMilli(millis)
                                        .atOffset(ZoneOffset.UTC)
                                        .getYear(),
                                adviceFor(millis, component.timeUnit())));
            }
        });
    }

    private static String adviceFor(long millis, TimeUnit declared) {
        double count = millis * 1e6 / (double) declared.toNanos(1);
        return Stream.of(TimeUnit.SECONDS, TimeUnit.MILLISECONDS, TimeUnit.MICROSECONDS, TimeUnit.NANOSECONDS)
                .filter(unit -> EventTimes.isPlausible((long) (count * (double) unit.toNanos(1) / 1e6)))
                .findFirst()
                .map(unit -> " If the field is a number, it looks like @Spout(eventTimeUnit = TimeUnit." + unit + ").")
                .orElse("");
    }
}
