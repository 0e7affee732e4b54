package dev.kedge.internal.observe;

import dev.kedge.internal.spi.BrokerStatus;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.HashMap;
import java.util.Map;

/** Keeps a gauge for each partition that this replica reads, and for no other, so that replicas' lags add up. */
final class LagGauges {

    private final BrokerStatus broker;
    private final MeterRegistry registry;
    private final Map<Tags, Gauge> gauges = new HashMap<>();
    private volatile Map<Tags, Long> lags = Map.of();

    LagGauges(BrokerStatus broker, MeterRegistry registry) {
        this.broker = broker;
        this.registry = registry;
    }

    synchronized void refresh() {
        Map<Tags, Long> now = new HashMap<>();
        for (BrokerStatus.Partition each : broker.partitions()) {
            Tags tags = Tags.of(
                    "spout", each.spout(), "topic", each.topic(), "partition", String.valueOf(each.partition()));
            now.merge(tags, each.lag(), Math::max);
        }
        lags = now;
        now.keySet().forEach(tags -> gauges.computeIfAbsent(tags, this::register));
        gauges.entrySet().removeIf(gauge -> {
            boolean revoked = !now.containsKey(gauge.getKey());
            if (revoked) {
                registry.remove(gauge.getValue());
            }
            return revoked;
        });
    }

    private Gauge register(Tags tags) {
        return Gauge.builder("kedge.source.lag", () -> lags.get(tags))
                .description("The partition's end offset less its committed offset")
                .tags(tags)
                .register(registry);
    }
}
