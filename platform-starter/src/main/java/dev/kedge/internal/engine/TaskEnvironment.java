package dev.kedge.internal.engine;

import dev.kedge.TaskContext;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.scheduler.Scheduler;

/** What is fixed for one task in one run. It leads to none of the task's working parts. */
record TaskEnvironment(
        Topology topology,
        Component definition,
        int task,
        TaskLimits limits,
        Scheduler scheduler,
        FailureLog log,
        TaskStats stats,
        RunState run)
        implements TaskContext {

    @Override
    public String component() {
        return definition.name();
    }

    @Override
    public int parallelismOf(String name) {
        return topology.component(name).parallelism();
    }

    long now() {
        return scheduler.nanoTime();
    }

    String threadName() {
        return "kedge-" + component() + "-" + task;
    }

    /** Starts a sentence about the task. */
    @Override
    public String toString() {
        return "Task %d of '%s'".formatted(task, component());
    }
}
