package dev.kedge.internal.assembly;

import dev.kedge.internal.binding.Declaration;
import dev.kedge.internal.binding.Declarations;
import dev.kedge.internal.binding.Operation;
import dev.kedge.internal.binding.RetryOverrides;
import dev.kedge.internal.engine.RetryRules;
import dev.kedge.internal.scheduler.Scheduler;

/** What the application declared, and the settings and scheduler that it will run with. */
public record TopologyDefinition(Declarations declarations, Settings settings, Scheduler scheduler) {

    /** The rules of a component as a whole, which may be one of Kedge's own. */
    public RetryRules retry(String component) {
        return retry(component, RetryOverrides.NONE);
    }

    public RetryRules retry(String component, Operation operation) {
        return retry(component, operation.retry());
    }

    private RetryRules retry(String component, RetryOverrides ofMethod) {
        RetryOverrides ofClass =
                declarations.find(component).map(Declaration::retry).orElse(RetryOverrides.NONE);
        return settings.of(component)
                .retry()
                .over(ofMethod)
                .over(ofClass)
                .over(settings.retry())
                .toRules();
    }
}
