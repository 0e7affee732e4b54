package dev.kedge.internal.observe;

import dev.kedge.internal.engine.Failure;
import dev.kedge.internal.engine.TaskStats;
import dev.kedge.internal.graph.Component;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/**
 * Down only when a restart would help. Outages, backpressure, pauses and stuck records are details, which hold no key,
 * payload or error message.
 */
public final class TopologyHealthIndicator implements HealthIndicator {

    private static final int MOST_RECORDS = 10;

    private final Supplier<TopologyObserver> source;

    public TopologyHealthIndicator(Supplier<TopologyObserver> source) {
        this.source = source;
    }

    @Override
    public Health health() {
        TopologyObserver observer = source.get();
        Liveness.Verdict verdict = observer.liveness.judge();
        Health.Builder health = (verdict.isAlive() ? Health.up() : Health.down())
                .withDetail("phase", Labels.of(observer.engine.phase()))
                .withDetail("pending", observer.engine.pending());
        list(health, "dead", verdict.dead());
        list(health, "hung", verdict.hung());
        list(health, "slow", verdict.slow());
        list(health, "troubles", observer.troubles());
        list(
                health,
                "paused",
                observer.spouts().stream()
                        .map(Component::name)
                        .filter(observer.engine::isPaused)
                        .toList());
        list(
                health,
                "backpressured",
                observer.tasks.stream()
                        .filter(task -> task.stats.isBackpressured())
                        .map(task -> task.component.name())
                        .distinct()
                        .toList());
        list(health, "stuck", stuck(observer));
        return health.build();
    }

    private static List<String> stuck(TopologyObserver observer) {
        return observer.tasks.stream()
                .flatMap(task -> task.stats.openRecords().stream())
                .filter(record -> record.lastFailure() != null)
                .sorted(Comparator.comparing(TaskStats.OpenRecord::age).reversed())
                .limit(MOST_RECORDS)
                .map(record -> {
                    Failure failure = Objects.requireNonNull(record.lastFailure());
                    return "%s has been open for %d s; task %d of '%s' failed attempt %d with %s"
                            .formatted(
                                    Labels.of(record.origin()),
                                    record.age().toSeconds(),
                                    failure.task(),
                                    failure.component(),
                                    failure.attempt(),
                                    failure.cause().getClass().getName());
                })
                .toList();
    }

    private static void list(Health.Builder health, String name, List<String> lines) {
        if (!lines.isEmpty()) {
            health.withDetail(name, lines);
        }
    }
}
