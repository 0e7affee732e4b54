package dev.kedge.internal.observe;

import dev.kedge.internal.engine.Engine;
import java.util.function.Supplier;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/** Out of service until the topology runs, and from the start of its drain. */
public final class ReadinessIndicator implements HealthIndicator {

    private final Supplier<Engine> engine;
    private final boolean autoStartup;

    /** @param autoStartup false if the application starts the topology itself, and so may serve without it */
    public ReadinessIndicator(Supplier<Engine> engine, boolean autoStartup) {
        this.engine = engine;
        this.autoStartup = autoStartup;
    }

    @Override
    public Health health() {
        Engine.Phase phase = engine.get().phase();
        boolean ready = phase == Engine.Phase.RUNNING || (phase == Engine.Phase.STOPPED && !autoStartup);
        return (ready ? Health.up() : Health.outOfService())
                .withDetail("phase", Labels.of(phase))
                .build();
    }
}
