package dev.kedge.internal.assembly;

import dev.kedge.CustomGrouping;
import dev.kedge.internal.engine.BranchReplay;
import dev.kedge.internal.engine.TaskFactory;
import dev.kedge.internal.engine.TaskLimits;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;

/** Parts that are those of the earlier features, except where a subclass says otherwise. */
public class ForwardingTaskFactory implements TaskFactory {

    private final TaskFactory earlier;

    public ForwardingTaskFactory(TaskFactory earlier) {
        this.earlier = earlier;
    }

    @Override
    public OfSpout<?> spout(Component spout, int task) {
        return earlier.spout(spout, task);
    }

    @Override
    public OfBolt bolt(Component bolt, int task) {
        return earlier.bolt(bolt, task);
    }

    @Override
    public CustomGrouping grouping(Edge edge) {
        return earlier.grouping(edge);
    }

    @Override
    public TaskLimits limits(Component component) {
        return earlier.limits(component);
    }

    @Override
    public boolean keepsThreads(Component component) {
        return earlier.keepsThreads(component);
    }

    @Override
    public BranchReplay replay() {
        return earlier.replay();
    }
}
