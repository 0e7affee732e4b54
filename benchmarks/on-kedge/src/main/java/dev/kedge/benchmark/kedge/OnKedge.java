package dev.kedge.benchmark.kedge;

import dev.kedge.benchmark.job.Job;
import dev.kedge.benchmark.job.Trial;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Map;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Configuration;

/** A Spring Boot web application with Actuator and Prometheus, which runs one job. */
@Configuration(proxyBeanMethods = false)
@EnableAutoConfiguration
public final class OnKedge {

    private OnKedge() {}

    public static void main(String[] arguments) {
        Trial.run(arguments, OnKedge::start);
    }

    private static void start(Trial trial, Job job) {
        ApplicationContext application = new SpringApplicationBuilder(OnKedge.class)
                .sources(topology(trial))
                .properties(Map.<String, Object>copyOf(trial.properties()))
                .initializers(context -> {
                    context.getBeanFactory().registerSingleton("trial", trial);
                    context.getBeanFactory().registerSingleton("job", job);
                })
                .registerShutdownHook(false)
                .run();
        boolean metered =
                application.getBean(MeterRegistry.class).find("kedge.trees").meter() != null;
        if (metered == trial.contender().equals("unobserved")) {
            throw new IllegalStateException("Kedge's meters must be on, except in the one row that says otherwise");
        }
    }

    private static Class<?>[] topology(Trial trial) {
        return switch (trial.job()) {
            case CHAIN, PACED_CHAIN -> ChainTopology.of(trial.contender());
            case WORD_COUNT -> WordCountTopology.components();
            case ORDER_SUMS -> OrderSumsTopology.components();
            case SLOW_CALLS -> SlowCallsTopology.components();
            case RECEIPTS, SLOW_RECEIPTS, PACED_RECEIPTS -> ReceiptsTopology.of(trial.contender());
            case WINDOW_SUMS -> WindowSumsTopology.of(trial.contender());
            case MINUTE_SUMS -> MinuteSumsTopology.components();
            case DEDUPLICATED_SUMS -> DeduplicatedSumsTopology.components();
            case RUNNING_TOTALS -> RunningTotalsTopology.components();
            case TRICKLE -> TrickleTopology.components();
        };
    }
}
